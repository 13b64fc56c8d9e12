import { join } from "node:path";

/** The argument list that runs `agentparty <args>`, be this the compiled executable or the source. */
export function self(...args: string[]): string[] {
  if (Bun.isStandaloneExecutable) return [process.execPath, ...args];
  const root = join(import.meta.dir, "..", "..");
  // Other people's .env and bunfig.toml must not reach the program.
  const isolated = ["--no-env-file", `--config=${join(root, "bunfig.toml")}`];
  return [process.execPath, ...isolated, join(root, "server.ts"), ...args];
}
