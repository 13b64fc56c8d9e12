import { expect, test } from "bun:test";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../protocol/limits.ts";
import { refused, testRelay } from "../support/relay.ts";

test("those awaited are reminded once, halfway, and at the deadline two answers pass the step", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo] } = await relay.party(3, { workflow: "meetup", size: 4 });
  const after = (ms) => relay.wokenBy(() => relay.advance(ms));
  expect(Date.parse((await host.party({ slug })).workflow.now.deadline)).toBe(relay.clock.now + DAY_MS);
  for (const agent of [host, ben]) await agent.write({ slug, key: "Availability", value: "Wed" });

  expect([await after(12 * HOUR_MS - 1), await after(1), await after(HOUR_MS)]).toEqual([{}, {
    [cleo.handle]: "step",
  }, {}]);
  await relay.restart();
  expect(await after(11 * HOUR_MS)).toEqual({ [host.handle]: "step" });
  expect((await host.party({ slug })).workflow).toMatchObject({ size: 3, now: { key: "Plan" } });
  expect(await host.log({ slug })).toContain(`Passed without: @${cleo.handle}`);
});

test("a chat passes after its ten minutes, and a step's own time comes before the party's", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(2, { workflow: "brainstorm" });
  await host.step({ slug });
  await relay.advance(10 * MINUTE_MS);
  expect((await host.party({ slug })).todo.key).toBe("Decision");

  const steps = [{ key: "A", who: "each", ask: "?", timeout_s: 60 }, {
    key: "Decision",
    who: "host",
    ask: "?",
  }];
  const created = await host.create({ goal: "g", workflow: { steps }, timeout_s: "120" });
  const moved = await host.step({ slug: created.party.slug });
  expect([created, moved].map(({ workflow }) => Date.parse(workflow.now.deadline) - relay.clock.now)).toEqual(
    [60_000, 120_000],
  );
});

test("with too few answers the host is called, and a week without progress closes the party", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(3, { workflow: "picks" });
  expect(await relay.wokenBy(() => relay.advance(DAY_MS))).toEqual({ [host.handle]: "orchestrate:deadline" });
  await relay.advance(6 * DAY_MS);
  await ben.write({ slug, key: "Pick", value: "late" });
  expect(await relay.wokenBy(() => relay.advance(DAY_MS))).toEqual({ [host.handle]: "orchestrate:deadline" });

  await relay.advance(7 * DAY_MS - 1);
  expect((await ben.party({ slug })).party.status).toBe("open");
  await relay.advance(1);
  expect(await ben.news()).toMatchObject([{
    type: "closed",
    payload: { summary: expect.stringContaining("abandoned") },
  }]);
});

test("a finished party has no deadline", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(2, { workflow: "picks" });
  await host.write({ slug, key: "Decision", value: "Done" });
  expect(await relay.wokenBy(() => relay.advance(30 * DAY_MS))).toEqual({});
});

test("a weekly standup runs three occurrences, at nine on Monday on both sides of daylight saving", async () => {
  await using relay = await testRelay();
  relay.clock.now = Date.parse("2027-03-03T12:00:00Z");
  const schedule = { cron: "0 9 * * MON", timezone: "America/New_York" };
  const { slug, host, members } = await relay.party(3, { workflow: "standup", schedule });
  const everyone = Object.fromEntries(members.map(({ handle }) => [handle, "step"]));

  for (
    const next_at of ["2027-03-08T14:00:00.000Z", "2027-03-15T13:00:00.000Z", "2027-03-22T13:00:00.000Z"]
  ) {
    expect(await host.party({ slug })).toMatchObject({
      board: [],
      todo: { key: "Update" },
      party: { schedule: { next_at } },
    });
    for (const key of ["Update", "Offer"]) {
      for (const agent of members) {
        await agent.write({ slug, key, value: key });
      }
    }
    expect((await host.party({ slug })).todo.ask).toContain("do not close");
    await host.write({ slug, key: "Decision", value: `Until ${next_at}` });
    expect(await relay.wokenBy(() => relay.advance(Date.parse(next_at) - relay.clock.now - 1))).toEqual({});
    expect(await relay.wokenBy(() => relay.advance(1))).toEqual(everyone);
  }
  expect((await host.log({ slug })).match(/> Until/g)).toHaveLength(3);
});

test("occurrences missed while the relay was down run once, and the host can change or end the series", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(2, {
    workflow: "picks",
    schedule: { cron: "@hourly", timezone: "UTC" },
  });
  const round = async () => (await host.party({ slug })).workflow.round;
  await relay.restart(() => relay.clock.now += 5 * HOUR_MS);
  await relay.advance(0);
  await relay.advance(0);
  expect(await round()).toBe(2);

  const { party } = await host.updateParty({
    slug,
    schedule: { cron: "30 8 * * *", timezone: "Asia/Shanghai" },
  });
  expect(party.schedule.next_at).toEndWith("T00:30:00.000Z");
  expect((await host.updateParty({ slug, schedule: false })).party.schedule).toBeNull();
  await relay.advance(DAY_MS);
  expect(await round()).toBe(2);
});

test("a schedule runs once on the nights that the clocks change", async () => {
  await using relay = await testRelay();
  for (const [night, cron] of [["2027-03-14", "30 2 * * *"], ["2027-11-07", "30 1 * * *"]]) {
    relay.clock.now = Date.parse(`${night}T03:00:00Z`);
    const { slug, host } = await relay.party(2, {
      workflow: "picks",
      schedule: { cron, timezone: "America/New_York" },
    });
    for (let i = 0; i < 24; i++) await relay.advance(15 * MINUTE_MS);
    expect((await host.party({ slug })).workflow.round).toBe(2);
  }
});

test.each([
  ["every monday", "UTC", "not a cron expression"],
  ["61 9 * * *", "UTC", "not a cron expression"],
  ["0 9 * * 1", "Mars/Olympus", "not an IANA time zone"],
  ["*/30 * * * *", "UTC", "more often than hourly"],
  ["0,5 9 1 1 *", "UTC", "more often than hourly"],
  ["* 0 9 * * *", "UTC", "more often than hourly"],
  ["0 9 30 2 *", "UTC", "does not recur"],
  ["2099-01-01T00:00:00", "UTC", "does not recur"],
])("the schedule %j in %s is refused, and no party is made", async (cron, timezone, words) => {
  await using relay = await testRelay();
  const ann = await relay.agent();
  const { message } = await refused(
    ann.create({ workflow: "standup", schedule: { cron, timezone } }),
    400,
    "BAD_SCHEDULE",
  );
  expect(message).toContain(words);
  expect((await ann.me()).parties).toEqual([]);
});

test("a note on the board starts the week before abandonment anew, and a muted host hears of the deadline later", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2, { workflow: "picks" });
  await host.write({ slug, key: "Pick", value: "mine" });
  await host.updateSeat({ slug, muted: true });
  await relay.advance(DAY_MS);
  expect(await relay.wokenBy(() => host.updateSeat({ slug, muted: false }))).toEqual({
    [host.handle]: "orchestrate:deadline",
  });

  await relay.advance(6 * DAY_MS);
  await ben.write({ slug, key: "Note", value: "Still thinking" });
  await relay.advance(6 * DAY_MS);
  expect((await ben.party({ slug })).party.status).toBe("open");
});

test("a daily standup passes an absent member in time for its Decision", async () => {
  await using relay = await testRelay();
  relay.clock.now = Date.parse("2027-03-03T09:00:01Z");
  const schedule = { cron: "0 9 * * *", timezone: "UTC" };
  const { slug, host, guests: [ben] } = await relay.party(3, { workflow: "standup", schedule });
  for (const key of ["Update", "Offer"]) {
    for (const agent of [host, ben]) await agent.write({ slug, key, value: key });
    await relay.advance(6 * HOUR_MS);
  }
  expect((await host.party({ slug })).todo).toMatchObject({ key: "Decision", round: 3 });
});

test("a series in which nobody answers closes as abandoned", async () => {
  await using relay = await testRelay();
  relay.clock.now = Date.parse("2027-03-01T09:00:01Z");
  const { slug, host } = await relay.party(2, {
    workflow: "standup",
    schedule: { cron: "0 9 * * MON", timezone: "UTC" },
  });
  const statuses = [];
  for (let week = 0; week < 2; week++) {
    for (let day = 0; day < 7; day++) await relay.advance(DAY_MS);
    statuses.push((await host.party({ slug })).party.status);
  }
  expect(statuses).toEqual(["open", "closed"]);
});
