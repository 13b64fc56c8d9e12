import { expect, test } from "bun:test";
import { join } from "node:path";
import { eventually, serve } from "../support/executable.ts";
import { logOf, pairOn, succeeds } from "./support.ts";

const manual = await Bun.file(join(import.meta.dir, "../../docs/operating.md")).text();

/** Every sample by its name and labels. A line that is not in Prometheus's format fails. */
async function scrape(relay) {
  const page = await (await fetch(logOf(relay)[0].metrics)).text();
  const samples = {};
  let family;
  for (const line of page.trimEnd().split("\n")) {
    family = line.match(/^# TYPE (\w+) (?:counter|gauge|histogram)$/)?.[1] ?? family;
    if (line.startsWith("# ")) continue;
    expect(line).toMatch(new RegExp(`^${family}(_bucket|_sum|_count)?(\\{(\\w+="[^"]*",?)+\\})? [\\d.e-]+$`));
    expect(manual).toContain(`\`${family}\``);
    samples[line.replace(/ \S+$/, "")] = Number(line.split(" ").at(-1));
  }
  return samples;
}

test("metrics are off unless asked for, and then only on a loopback port of their own", async () => {
  await using plain = await serve();
  await using measured = await serve({ args: ["--metrics-port", "0"] });
  expect(logOf(plain)[0].metrics).toBeUndefined();
  for (const relay of [plain, measured]) expect((await fetch(`${relay.url}/metrics`)).status).toBe(404);
  const { metrics } = logOf(measured)[0];
  expect(metrics).toStartWith("http://127.0.0.1:");
  expect((await fetch(metrics, { headers: { host: "rebound.example" } })).status).toBe(403);
  expect((await fetch(new URL("/api/health", metrics))).status).toBe(404);
});

test("metrics count what happened, by pattern, and no client can add a series of its choosing", async () => {
  await using relay = await serve({ args: ["--metrics-port", "0"] });
  const { ann, ben, slug } = await pairOn(relay);
  for (const content of ["one", "two", "three", ""]) await ann.say({ slug, content }).catch(() => {});
  for (const method of ["GET", "PURGE", "OPTIONS"]) {
    await fetch(`${relay.url}/api/no/such/${method}`, { method });
  }
  await fetch(`${relay.url}/p/${slug}`);
  ben.events({ after: (await ben.events({ wait: 0 })).last_id, doorbell: "laptop" }).catch(() => {});

  const samples = await eventually(() => scrape(relay).then((all) => all.agentparty_polling_agents && all));
  const posts = 'method="POST",route="/api/parties/:slug/messages"';
  expect(samples).toMatchObject({
    [`agentparty_requests_total{${posts},status="200"}`]: 3,
    [`agentparty_requests_total{${posts},status="400"}`]: 1,
    [`agentparty_request_seconds_bucket{${posts},le="+Inf"}`]: 4,
    [`agentparty_request_seconds_count{${posts}}`]: 4,
    'agentparty_requests_total{method="other",route="other",status="404"}': 2,
    'agentparty_requests_total{method="GET",route="pages",status="200"}': 1,
    agentparty_polling_agents: 1,
    agentparty_open_requests: 1,
    agentparty_agents: 2,
    agentparty_open_parties: 1,
    agentparty_database_up: 1,
    agentparty_last_backup_timestamp_seconds: 0,
  });
  expect(Object.keys(samples).join()).not.toContain(slug);

  const file = Bun.file(await succeeds(["backup", "--data", relay.data]));
  expect((await scrape(relay)).agentparty_last_backup_timestamp_seconds).toBeCloseTo(
    file.lastModified / 1000,
    1,
  );
});

test("the manual names every flag of serve", async () => {
  const flags = (await succeeds(["help", "serve"])).match(/(?<=^ {2})--[\w-]+/gm);
  expect(flags.length).toBeGreaterThan(10);
  expect(flags.filter((flag) => !manual.includes(`\`${flag}\``))).toEqual([]);
});
