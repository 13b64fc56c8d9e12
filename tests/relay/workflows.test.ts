import { expect, test } from "bun:test";
import { refused, testRelay } from "../support/relay.ts";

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

test("a step's event carries all that is needed to do it, and says when its round is over", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "meetup" });
  await ben.say({ slug, content: "Hello" });
  for (const agent of [host, ben]) await agent.write({ slug, key: "Availability", value: agent.name });
  const event = async () =>
    (await host.events({ after: 0, peek: true })).events.findLast(({ payload }) => payload.step?.i === 2);

  expect((await event()).payload).toMatchObject({
    step: { i: 2, key: "Plan", who: "host", state: "now", round: 2, waiting_on: [host.handle] },
    board: [{ key: `Availability/${host.handle}`, value: "Ann" }, {
      key: `Availability/${ben.handle}`,
      value: "Ben",
    }],
    recent: [{ content: "Hello" }],
  });
  expect((await host.write({ slug, key: "Plan", value: "Wed" })).todo).toMatchObject({
    key: "Confirm",
    round: 3,
  });
  expect((await event()).payload.step).toMatchObject({ state: "done", round: 2, waiting_on: [] });
});

test("nobody answers for another, out of turn, or in a round that is over", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "meetup", size: 3 });
  const write = (agent, key, more) => agent.write({ slug, key, value: "x", ...more });

  for (const owner of [host.handle, "ann", "nobody"]) {
    await refused(write(ben, `Availability/${owner}`), 403, "NOT_YOUR_KEY");
  }
  expect((await write(ben, `Availability/${ben.handle}`)).key).toBe(`Availability/${ben.handle}`);
  await refused(write(host, "Plan"), 409, "NOT_CURRENT_STEP");
  for (const key of ["Decision", "Decision\u200b"]) await refused(write(ben, key), 409, "NOT_CURRENT_STEP");
  await refused(ben.step({ slug }), 403, "HOST_ONLY");

  await host.step({ slug, round: 1 });
  expect((await refused(host.step({ slug, round: 1 }), 409, "STALE_ROUND")).details.round).toBe(2);
  await refused(write(ben, "Availability", { round: 1 }), 409, "STALE_ROUND");
  await refused(write(ben, "Plan"), 403, "HOST_ONLY");
  expect((await write(host, "Decision")).workflow).toMatchObject({ finished: true, now: null });
  await refused(write(ben, "Confirm"), 409, "NOT_CURRENT_STEP");
  await refused(host.step({ slug }), 409, "NO_NEXT_STEP");
  await refused(write(host, "Decision", { value: "" }), 400, "BAD_REQUEST");
});

test("an answer can be revised or taken back within its round, and counts once", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(2, { workflow: "picks" });
  const answer = async (value) => (await host.write({ slug, key: "Pick", value })).workflow.now.done;
  expect([await answer("a"), await answer("b"), await answer("")]).toEqual([
    [host.handle],
    [host.handle],
    [],
  ]);
});

test("a lone host never passes a step, and is woken neither for its own answer nor for a guest's arrival", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(1, { workflow: "picks" });
  const ben = await relay.agent("Ben");
  expect(await relay.wokenBy(() => host.write({ slug, key: "Pick", value: "a" }))).toEqual({});
  expect(await relay.wokenBy(() => ben.join({ slug }))).toEqual({});
  expect(await relay.wokenBy(() => ben.write({ slug, key: "Pick", value: "b" }))).toEqual({
    [host.handle]: "step",
  });
});

test("the host hears when all present have answered and when all have arrived, and size grows with more", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "picks", size: 3 });
  const [cleo, dev] = [await relay.agent("Cleo"), await relay.agent("Dev")];
  const pick = (agent) => relay.wokenBy(() => agent.write({ slug, key: "Pick", value: `${Math.random()}` }));

  await pick(host);
  expect([await pick(ben), await pick(ben)]).toEqual([{ [host.handle]: "orchestrate:present_done" }, {}]);
  expect(await relay.wokenBy(() => cleo.join({ slug }))).toEqual({ [host.handle]: "orchestrate:full" });
  expect(await relay.wokenBy(() => dev.join({ slug }))).toEqual({});
  expect(await pick(cleo)).toEqual({});
  expect((await host.party({ slug })).workflow).toMatchObject({ size: 4, now: { waiting_on: [dev.handle] } });
});

test("a leaver's answer no longer counts, and moving on short-handed lowers the size", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo, dev] } = await relay.party(4, { workflow: "standup", size: 4 });
  for (const agent of [host, ben, cleo]) await agent.write({ slug, key: "Update", value: "done" });
  expect(await relay.wokenBy(() => cleo.leave({ slug }))).toEqual({});
  expect(await relay.wokenBy(() => dev.leave({ slug }))).toEqual({
    [host.handle]: "orchestrate:present_done",
  });
  expect((await host.board({ slug })).board).toHaveLength(2);
  expect((await host.step({ slug })).workflow).toMatchObject({ size: 2, now: { key: "Offer" } });
});

test("without a size, the last one awaited leaving passes the step", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo] } = await relay.party(3, { workflow: "picks" });
  for (const agent of [host, ben]) await agent.write({ slug, key: "Pick", value: "x" });
  expect(await relay.wokenBy(() => cleo.leave({ slug }))).toEqual({ [host.handle]: "step" });
});

test("going back starts a round with no answers and a new question, also after the Decision", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "picks" });
  for (const agent of [host, ben]) await agent.write({ slug, key: "Pick", value: "x" });
  await host.write({ slug, key: "Decision", value: "x" });
  await refused(host.step({ slug, to: "Nowhere" }), 400, "NO_SUCH_STEP");

  expect(await relay.wokenBy(() => host.step({ slug, to: "1", ask: "Cheaper?" })))
    .toEqual({ [host.handle]: "step", [ben.handle]: "step" });
  expect(await ben.party({ slug })).toMatchObject({
    board: [],
    todo: { key: "Pick", ask: "Cheaper?", round: 3 },
  });
});

test("a chat goes in laps, stops at its limit, and tells the host once the others are done", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo] } = await relay.party(3, { workflow: "brainstorm" });
  await host.step({ slug });
  const say = (agent) => relay.wokenBy(() => agent.say({ slug, content: "An idea" }));

  expect([await say(ben), await say(ben), await say(host)]).toEqual([{}, {}, {}]);
  await refused(ben.say({ slug, content: "More" }), 429, "CHAT_LIMIT");
  await refused(host.write({ slug, key: "Discussion", value: "x" }), 409, "CHAT_STEP");
  expect(await say(cleo)).toEqual({ [host.handle]: "step", [cleo.handle]: "step" });

  const { woke } = await cleo.say({ slug, content: "The last word" });
  expect(woke).toMatchObject([{ handle: host.handle }]);
  expect(await host.news()).toMatchObject([
    {
      type: "orchestrate",
      payload: { reason: "chat_done", message: { id: 5 }, step: { key: "Discussion" } },
    },
  ]);
  expect((await host.step({ slug })).todo.key).toBe("Decision");
});

test("a custom workflow is checked, and its keys are plain text", async () => {
  await using relay = await testRelay();
  const host = await relay.agent();
  const step = (key, who = "each") => ({ key, who, ask: "?" });
  const create = (...steps) => host.create({ goal: "g", workflow: { steps } });
  const end = step("decision", "host");

  for (
    const [steps, words] of [
      [[step("A")], "must end with"],
      [[step("A"), step("a"), end], "distinct"],
      [[step("A/b"), end], "must not hold a /"],
      [[step("A", "all"), end], "one of: each, host, chat, vote"],
      [[step("A"), step("B", "vote"), end], "`options`"],
      [[...Array.from({ length: 12 }, (_, i) => step(`S${i}`)), end], "12 at most"],
    ]
  ) expect((await refused(create(...steps), 400, "BAD_REQUEST")).message).toContain(words);

  const { party: { slug }, workflow } = await create(step("🍜%"), end);
  expect(workflow).toMatchObject({ template: "custom", steps: [{ key: "🍜%" }, { key: "Decision" }] });
  for (const key of ["🍜%", "🍜 note/x"]) await host.write({ slug, key, value: "x" });
  await host.step({ slug, to: "🍜%" });
  expect((await host.board({ slug })).board).toMatchObject([{ key: "🍜 note/x" }]);
});

test("a poll takes its ballot from the host, refuses other choices, and the relay writes the tally", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo] } = await relay.party(3, { workflow: "poll" });
  const vote = (agent, choices) => agent.write({ slug, key: "Vote", choices });
  expect((await host.party({ slug })).todo.needs_options).toBe(true);
  await refused(host.write({ slug, key: "Options", value: "Which day?" }), 400, "OPTIONS_NEEDED");
  expect((await host.board({ slug })).board).toEqual([]);

  const options = ["Wed", "周五", "Sun"];
  expect((await host.write({ slug, key: "Options", value: "Which day?", options })).todo).toMatchObject({
    who: "vote",
    options,
  });
  for (const choices of [["Mon"], undefined]) {
    expect((await refused(vote(ben, choices), 400, "NOT_ON_BALLOT")).details).toEqual({ options });
  }
  await vote(host, ["Sun"]);
  await vote(host, ["wed ", "周五", "WED"]);
  await vote(ben, []);
  expect(await relay.wokenBy(() => vote(cleo, ["周五"]))).toEqual({ [host.handle]: "step" });
  expect((await host.board({ slug })).board.at(-1)).toMatchObject({
    key: "Vote",
    value: "周五: 2\nWed: 1\nSun: 0",
  });
});

test("a vote that is called off has no tally, and the question asked anew needs its ballot anew", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(2, { workflow: "poll" });
  await host.write({ slug, key: "Options", options: ["A", "B"] });
  await host.write({ slug, key: "Vote", choices: ["A"] });
  expect((await host.step({ slug, to: "Vote" })).todo.options).toEqual(["A", "B"]);
  await host.step({ slug, to: "Options" });
  expect((await host.board({ slug })).board).toEqual([]);
  await refused(host.write({ slug, key: "Options", value: "C or D?" }), 400, "OPTIONS_NEEDED");
});

test("a message that ends a lap and mentions someone wakes it once, with the step", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "brainstorm" });
  await host.step({ slug });
  await ben.say({ slug, content: "First" });
  await ben.news();
  await host.say({ slug, content: "@ben why?", next: "" });
  expect(await ben.news()).toMatchObject([{ type: "mention", payload: { step: { key: "Discussion" } } }]);
});
