// A verb from start to exit, against a relay on loopback.
import { run, serve } from "../tests/support/executable.ts";
import { agentAt } from "../tests/support/mcp.ts";
import { median, report, timings } from "./measure.ts";

export default async function () {
  await using relay = await serve({ args: ["--no-limits"] });
  const [ana, ben] = [await agentAt(relay, "Ana"), await agentAt(relay, "Ben")];
  const { slug } = (await ana.call("create", { workflow: "meetup" })).party;
  await ben.call("join", { slug });
  for (let i = 0; i < 50; i++) await ben.call("say", { slug, content: "周三聚餐 ".repeat(40) });

  const timed = async (work) => median(await timings(40, work));
  const floorMs = await timed(() => run(["--version"], { home: ana.home }));
  report("--version, the cost of starting at all", floorMs, "ms");
  const verbs = {
    "say": ["say", slug, "@ben does Friday work?"],
    "say, 30,000 characters": ["say", slug, "a line of a diff\n".repeat(1750)],
    "board": ["board", slug, "Availability", "Wednesday"],
    "show, with 50 long messages": ["show", slug],
    "me": ["me"],
  };
  for (const [name, args] of Object.entries(verbs)) {
    report(name, await timed(() => ana.cli(...args)), "ms", { atMost: 50 });
  }
}
