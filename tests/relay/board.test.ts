import { expect, test } from "bun:test";
import { refused, testRelay } from "../support/relay.ts";

test("a key holds its latest value, and an empty one removes it", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2);
  await host.write({ slug, key: "Budget", value: 40 });
  await host.write({ slug, key: "src/app.ts", value: "  indented" });
  expect(await relay.wokenBy(() => ben.write({ slug, key: "Budget", value: "50", guess: true }))).toEqual({});
  await ben.write({ slug, key: "decision", value: "Anyone may decide" });
  await host.write({ slug, key: "Gone", value: "soon" });
  await ben.write({ slug, key: "Gone", value: "" });

  expect((await relay.anyone.board({ slug })).board).toMatchObject([
    { key: "src/app.ts", value: "  indented" },
    { key: "Budget", value: "50", by: { handle: ben.handle, name: "Ben" }, rev: 2, guess: true },
    { key: "Decision" },
  ]);
  await refused(ben.write({ slug, key: "Budget" }), 400, "BAD_REQUEST");
  await refused(ben.write({ slug, key: `Notes/${host.handle}`, value: "forged" }), 403, "NOT_YOUR_KEY");
});

test("of two writes from one rev, the second gets 409 and the current value, even after a removal", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2);
  const write = (agent, value, rev) => agent.write({ slug, key: "Plan", value, rev });
  await write(host, "first", 0);
  await write(host, "second", 1);
  expect((await refused(write(ben, "mine", 1), 409, "STALE_REV")).details).toMatchObject({
    rev: 2,
    value: "second",
  });
  await write(host, "");
  await write(host, "again", 0);
  await refused(write(ben, "mine", 1), 409, "STALE_REV");
});

test("a full board takes no new key, but still takes a step's answers", async () => {
  await using relay = await testRelay({ limits: false });
  const { slug, host } = await relay.party(1, { workflow: "picks" });
  await Promise.all(Array.from({ length: 500 }, (_, i) => host.write({ slug, key: `k${i}`, value: "v" })));
  await refused(host.write({ slug, key: "more", value: "v" }), 409, "BOARD_FULL");
  for (const key of ["k1", "Pick", "Decision"]) await host.write({ slug, key, value: "new" });
  expect((await host.board({ slug })).board).toHaveLength(502);
});
