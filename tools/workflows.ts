// The board, and the steps that are answered on it.
import { api } from "../protocol/api.ts";
import type { Call } from "../protocol/endpoint.ts";
import { flag } from "../protocol/fields.ts";
import { isRefusal } from "../protocol/refusal.ts";
import type { Workflow } from "../protocol/shapes.ts";
import { explained, refuse } from "./errors.ts";
import { party } from "./party-code.ts";
import { lastShown, noteStanding } from "./rounds.ts";
import { boardText, DATA_NOTE, label, lines, quoted, standingText } from "./text.ts";
import { type Caller, tool } from "./tool.ts";

const writing = () => api.write.input.shape;
const round = () => writing().round.describe("The round that you were shown");

/** Whoever lost a race is shown what it missed. */
const catchingUp = (slug: string, { rounds, voice }: Caller) => (error: unknown): never => {
  if (isRefusal(error, "STALE_REV")) throw explained(error, `Value: ${quoted(`${error.details.value}`)}`);
  if (!isRefusal(error, "STALE_ROUND")) throw error;
  const workflow = error.details.workflow as Workflow | null;
  noteStanding(rounds, slug, { workflow });
  const question = workflow?.now && `It asks: ${quoted(workflow.now.ask)}`;
  throw explained(error, lines(standingText({ workflow }, voice(slug)), question));
};

async function write(input: Call<typeof api.write>, caller: Caller) {
  const { slug } = input;
  const shown = lastShown(caller.rounds, slug);
  const send = (round: typeof input.round) => caller.client.call(api.write, { ...input, round });
  const written = await send(input.round ?? shown?.round).catch((error) => {
    if (!isRefusal(error, "STALE_ROUND") || input.round !== undefined) throw error;
    // The key names its step. Only if that is asked anew can this be the answer to an older question.
    const { round, step } = error.details.workflow as Workflow;
    if (!shown?.step || step <= shown.step) throw error;
    return send(round);
  }).catch(catchingUp(slug, caller));
  noteStanding(caller.rounds, slug, written);
  return written;
}

export const board = tool({
  name: "board",
  about: "Write a key; a step's key answers it. guess: your human was not asked. " +
    "choices: your vote. options: a coming vote's ballot. With no value, read",
  input: () => ({ party, ...writing(), key: writing().key.optional(), round: round() }),
  words: ["party", "key", "value"],
  examples: [
    "k3x9m2qa",
    'k3x9m2qa Availability "Wednesday or Friday evening" --guess',
    "k3x9m2qa Brief - < brief.md",
    'k3x9m2qa Options "Three places" --options Noodles Pizza Hotpot',
  ],
  async call({ party: slug, key, ...entry }, caller) {
    if ((entry.value ?? entry.choices ?? entry.options) !== undefined) {
      if (!key) throw refuse.MISSING({ name: "key", why: "in order to write" });
      return await write({ slug, key, ...entry }, caller);
    }
    const { board } = await caller.client.call(api.board, { slug });
    const wanted = `${key}/`.toLowerCase();
    return { board: key ? board.filter((one) => `${one.key}/`.toLowerCase().startsWith(wanted)) : board };
  },
  text(reply, { party, key, value }, { voice }) {
    if (!("board" in reply)) {
      const done = value === ""
        ? `Removed ${label(reply.key)}.`
        : `Wrote ${label(reply.key)}, rev ${reply.rev}.`;
      return lines(done, standingText(reply, voice(party)));
    }
    if (reply.board.length > 0) return lines(DATA_NOTE, boardText(reply.board));
    return key ? `Nothing is under ${label(key)}. To write it, give a value.` : "The board is empty.";
  },
});

export const vote = tool({
  name: "vote",
  about: "Vote for all the options that suit",
  input: () => ({
    party,
    choices: writing().choices,
    none: flag.optional().describe("None of them suits"),
    guess: writing().guess,
    round: round(),
  }),
  words: ["party", "choices"],
  examples: ["k3x9m2qa Noodles Hotpot"],
  async call({ party: slug, choices = [], none, ...rest }, caller) {
    if (choices.length === 0 && !none) {
      throw refuse.MISSING({ name: "choices", why: "unless you give `none`" });
    }
    const { workflow } = await caller.client.call(api.party, { slug });
    if (workflow?.now?.who !== "vote") throw refuse.NOT_A_VOTE();
    return await write({ slug, key: workflow.now.key, choices, ...rest }, caller);
  },
  text: (reply, { party }, { voice }) => lines("Voted.", standingText(reply, voice(party))),
});

export const step = tool({
  name: "step",
  about: "Host: skip to the next step, or the one named. An answered step passes by itself",
  input: () => ({ party, ...api.step.input.shape, round: round() }),
  words: ["party", "to"],
  examples: ["k3x9m2qa", 'k3x9m2qa Availability --ask "Nothing fits. How about the week after?"'],
  async call({ party: slug, ...move }, caller) {
    const round = move.round ?? lastShown(caller.rounds, slug)?.round;
    const moved = await caller.client.call(api.step, { slug, ...move, round }).catch(
      catchingUp(slug, caller),
    );
    noteStanding(caller.rounds, slug, moved);
    return moved;
  },
  text: (moved, { party }, { voice }) => standingText(moved, voice(party)),
});
