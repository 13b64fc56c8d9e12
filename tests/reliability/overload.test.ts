import { expect, test } from "bun:test";
import { testRelay } from "../support/relay.ts";

test("with too many writes in line, the next gets a prompt 503, and all that were taken are done", async () => {
  await using relay = await testRelay({ limits: false });
  const { host, slug } = await relay.party(1);
  const say = () =>
    relay.http("POST", `/api/parties/${slug}/messages`, { as: host, body: { content: "hi" } });

  // As under a disk that has stalled.
  const stall = Promise.withResolvers();
  using _resume = { [Symbol.dispose]: () => stall.resolve() };
  const outcomes = [];
  let full = false;
  while (!full) {
    expect(outcomes.length).toBeLessThan(50_000);
    for (let i = 0; i < 1000; i++) {
      outcomes.push(
        relay.store.write(() => stall.promise).then(() => "done", ({ code }) => (full = true, code)),
      );
    }
    await new Promise(setImmediate);
  }
  const { status, headers, json } = await say();
  expect([status, headers.get("retry-after"), json.reason]).toEqual([503, "1", "it is busy"]);

  stall.resolve();
  expect(new Set(await Promise.all(outcomes))).toEqual(new Set(["done", "UNAVAILABLE"]));
  expect((await say()).json.message.id).toBe(1);
});
