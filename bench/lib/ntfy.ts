import { join } from "node:path";
import { environment, eventually, folder } from "../../tests/support/executable.ts";

/** `ntfy serve` on loopback, without its visitor limits, and as durable as the relay: WAL, synced in full. */
export async function serveNtfy() {
  const program = process.env.TEST_NTFY ?? Bun.which("ntfy");
  if (!program) {
    throw new Error("This benchmark needs ntfy 2.21 (conda-forge's `ntfy`), on PATH or as TEST_NTFY.");
  }
  const home = folder("ntfy");
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const url = `http://127.0.0.1:${probe.port}`;
  probe.stop(true);

  // In the file's name, the driver applies them to every connection of its pool, not only to the first.
  await Bun.write(
    join(home, "server.yml"),
    JSON.stringify({
      "listen-http": new URL(url).host,
      "cache-file": `${join(home, "cache.db")}?_journal_mode=WAL&_synchronous=FULL&_busy_timeout=15000`,
      "visitor-request-limit-exempt-hosts": "127.0.0.1",
      "visitor-request-limit-burst": 1e9,
      "visitor-subscription-limit": 1e6,
      "global-topic-limit": 1e6,
      "log-level": "error",
    }),
  );
  const child = Bun.spawn([program, "serve", "--config", join(home, "server.yml")], {
    env: environment(home),
  });
  await eventually(() => fetch(`${url}/v1/health`).then(({ ok }) => ok, () => false), 10_000);
  return {
    url,
    child,
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
    },
  };
}
