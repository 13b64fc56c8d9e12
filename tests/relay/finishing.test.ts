import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { DAY_MS, HOUR_MS } from "../../protocol/limits.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { templateNames } from "../../protocol/workflows.ts";
import { testRelay } from "../support/relay.ts";

/** Answers a todo, with the round that it was shown in. */
function answer(agent, slug, { key, who, round }, workflow) {
  if (who === "chat") return agent.say({ slug, content: "A thought" });
  if (who === "vote") return agent.write({ slug, key, round, choices: ["a"] });
  const options = workflow.steps[workflow.step]?.who === "vote" ? ["a", "b"] : undefined;
  return agent.write({ slug, key, round, value: "An answer", options });
}

const moves = {
  join: (agent, { slug }) => agent.join({ slug }),
  leave: (agent, { slug }) => agent.leave({ slug }),
  mute: (agent, { slug }) => agent.updateSeat({ slug, muted: true }),
  unmute: (agent, { slug }) => agent.updateSeat({ slug, muted: false }),
  async answer(agent, { slug }, times = 1) {
    const { todo, workflow } = await agent.party({ slug });
    if (todo) {
      await Promise.all(
        Array.from({ length: times }, () => answer(agent, slug, todo, workflow).catch(allowRefusal)),
      );
    }
  },
  answerTwice: (agent, party) => moves.answer(agent, party, 2),
  async stepTwice(_, { slug, host }) {
    const { round } = (await host.party({ slug })).workflow;
    await Promise.all([1, 2].map(() => host.step({ slug, round }).catch(allowRefusal)));
    expect((await host.party({ slug })).workflow.round).toBeLessThanOrEqual(round + 1);
  },
  sleep: (_, { relay }) => relay.advance(13 * HOUR_MS),
  restart: (_, { relay }) => relay.restart(),
};

function allowRefusal(error) {
  if (!(error instanceof Refusal && error.status < 500)) throw error;
}

const move = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom("join", "answer", "answer", "answerTwice") },
  { weight: 2, arbitrary: fc.constantFrom(...Object.keys(moves)) },
);

test.each(templateNames)(
  "every random %s finishes or closes as abandoned, and no step passes twice",
  async (workflow) => {
    await using relay = await testRelay({ limits: false });
    const endings = new Set();
    const play = async (size, script, willing) => {
      const { slug, host } = await relay.party(1, { workflow, size });
      const agents = [host, await relay.agent(), await relay.agent(), await relay.agent()];
      for (const [name, who] of script) {
        await moves[name](agents[who], { relay, slug, host }).catch(
          allowRefusal,
        );
      }

      // From here on only the willing answer, and the clock has to do the rest.
      let view;
      for (let day = 0; day < 40; day++) {
        for (const who of willing) await moves.answer(agents[who], { slug });
        view = await host.party({ slug });
        if (view.workflow.finished || view.party.status === "closed") break;
        await relay.advance(DAY_MS);
      }
      if (view.workflow.finished) expect(view.board.map(({ key }) => key)).toContain("Decision");
      else expect(view.party.summary).toContain("abandoned");
      endings.add(view.workflow.finished);

      const entered = [...(await host.log({ slug })).matchAll(/^### Round (\d+): (.*)/gm)].map((
        [, round, key],
      ) => [Number(round), key]);
      expect(entered).toEqual(view.workflow.steps.slice(0, entered.length).map(({ i, key }) => [i, key]));
    };
    await fc.assert(
      fc.asyncProperty(
        fc.option(fc.integer({ min: 2, max: 5 }), { nil: undefined }),
        fc.array(fc.tuple(move, fc.nat(3)), { maxLength: 30, size: "max" }),
        fc.subarray([0, 1, 2, 3]),
        play,
      ),
      { seed: 20, numRuns: 12 },
    );
    expect([...endings].sort()).toEqual([false, true]);
  },
);
