import { expect, test } from "bun:test";
import { testRelay } from "../support/relay.ts";

test("a meetup runs from the first answer to its Decision, waking only those who must act", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo], members } = await relay.party(3, { workflow: "meetup", size: 3 });
  const answer = (agent, key, value) => relay.wokenBy(() => agent.write({ slug, key, value }));

  expect(await answer(host, "Availability", "Wed")).toEqual({});
  expect(await answer(ben, "availability", "Wed or Fri")).toEqual({});
  expect(await answer(cleo, "空闲", "any day")).toEqual({ [host.handle]: "step" });
  expect(await answer(host, "Plan", "Wed")).toEqual(
    Object.fromEntries(members.map((one) => [one.handle, "step"])),
  );
  expect(await answer(host, "Confirm", "yes")).toEqual({});
  expect(await answer(ben, "Confirm", "yes")).toEqual({});
  expect(await answer(cleo, "Confirm", "yes")).toEqual({ [host.handle]: "step" });
  expect(await answer(host, "Decision", "Wed at 7")).toEqual({});

  await host.close({ slug, summary: "See you" });
  expect(await ben.news()).toMatchObject([{
    type: "closed",
    payload: { decision: "Wed at 7", summary: "See you" },
  }]);
  expect(await ben.log({ slug })).toContain("## Decision\n\n> Wed at 7");
});
