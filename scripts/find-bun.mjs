import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..");

/**
 * The pinned Bun, or undefined before an install. The `bun` package's install script moves the binary out
 * of the platform's package; where npm skipped that script, it is still there.
 */
export function findBun() {
  const windows = process.platform === "win32";
  const platform = `${windows ? "windows" : process.platform}-${process.arch.replace("arm64", "aarch64")}`;
  const inPackage = (name, file) =>
    createRequire(import.meta.url).resolve.paths(name).map((folder) => join(folder, name, "bin", file));
  return [...inPackage(`@oven/bun-${platform}`, windows ? "bun.exe" : "bun"), ...inPackage("bun", "bun.exe")]
    .find((path) => existsSync(path));
}

/** Runs a program in our place: it gets our signals, and its death by one is a failure, as in a shell. */
export function become(program, args, options) {
  const child = spawn(program, args, { stdio: "inherit", ...options });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => {
    console.error(`agentparty: cannot run ${program}: ${error.message}`);
    process.exit(1);
  });
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
