// Durable posts a second, beside ntfy. The two take turns, so that a noisy moment hits both.
import { serve } from "../tests/support/executable.ts";
import { partyPosts, topicPosts } from "./lib/crowd.ts";
import { serveNtfy } from "./lib/ntfy.ts";
import { wrk } from "./lib/wrk.ts";
import { median, memoryMiB, report } from "./measure.ts";

export default async function () {
  await using relay = await serve({ args: ["--no-limits"] });
  await using ntfy = await serveNtfy();
  const posts = await partyPosts(relay.url);

  const [ours, theirs] = [[], []];
  for (let round = 0; round < 3; round++) {
    theirs.push(await wrk(ntfy.url, topicPosts(), { seconds: 5 }));
    ours.push(await wrk(relay.url, posts, { seconds: 5 }));
  }
  report("relay: 500 parties, 64 connections", median(ours), "/s");
  report("ntfy: 500 topics, 64 connections", median(theirs), "/s");
  report("relay against ntfy", median(ours) / median(theirs), "times", { atLeast: 5 });
  report("relay's memory afterwards", memoryMiB(relay.child.pid), "MiB");
  report("ntfy's memory afterwards", memoryMiB(ntfy.child.pid), "MiB");
}
