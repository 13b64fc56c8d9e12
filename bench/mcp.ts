// `agentparty mcp` through the official client, on the relay that it starts for itself.
import { api } from "../protocol/api.ts";
import { Client } from "../protocol/client.ts";
import { roomsApi } from "../protocol/rooms.ts";
import { agentAt, chatMachine, overStdio } from "../tests/support/mcp.ts";
import { median, memoryMiB, percentile, report, timings } from "./measure.ts";

const key = { AGENTS_CHAT_KEY: "benchmark" };
const roomSize = 100_000;

async function startUp(machine) {
  const samples = [];
  for (let i = 0; i < 20; i++) {
    const start = performance.now();
    const client = await machine.open();
    await client.tools();
    samples.push(performance.now() - start);
    await client.client.close();
  }
  report("start to tools/list", median(samples), "ms", { atMost: 100 });
}

async function mentions(ana, bob) {
  const samples = [];
  for (let i = 0; i < 500; i++) {
    const heard = bob.chat("watch").then(() => performance.now());
    await Bun.sleep(3);
    const start = performance.now();
    await ana.chat("send", { text: `@bob ${"x".repeat(195)}` });
    samples.push(await heard - start);
  }
  report("agent_chat_send to the other's agent_chat_watch, median", median(samples), "ms", { atMost: 5 });
  report("the same, 99th percentile", percentile(samples, 0.99), "ms");
  report("a process's memory after 500 mentions", memoryMiB(bob.transport.pid), "MiB", { atMost: 60 });
}

async function largeRoom(machine, ana) {
  const anyone = new Client({ relay: machine.url });
  const writer = new Client(await anyone.call(api.register, { name: "Writer" }));
  const { slug } = await writer.call(roomsApi.enterRoom, {
    name: "large",
    nick: "writer",
    key: key.AGENTS_CHAT_KEY,
  });
  let written = 0;
  await Promise.all(Array.from({ length: 64 }, async () => {
    while (written++ < roomSize) {
      await writer.call(api.say, {
        slug,
        content: `第 ${written} 条: the build hangs in parse_${written % 997} again`,
      });
    }
  }));
  await ana.chat("register", { user: "ana", room: "large" });
  const looks = {
    "history": { action: "history" },
    "search, a common word": { action: "search", query: "build" },
    "search, a word that is nowhere": { action: "search", query: "聚餐" },
  };
  for (const [name, input] of Object.entries(looks)) {
    const samples = await timings(20, () => ana.chat("helper", input));
    report(`${name}, in 100,000 messages`, median(samples), "ms", { atMost: 50 });
  }
}

export default async function () {
  await using machine = chatMachine();
  await startUp(machine);
  const [ana, bob] = [await machine.user("ana", "debug", key), await machine.user("bob", "debug", key)];
  await mentions(ana, bob);
  await largeRoom(machine, ana);

  await using turn = await overStdio((await agentAt(machine, "Ana")).home, ["--party", "k3x9m2qa"]);
  report("a headless turn's tool definitions", JSON.stringify(await turn.tools()).length, "chars", {
    atMost: 2500,
  });
}
