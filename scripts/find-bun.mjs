import { spawn } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = join(dirname(fileURLToPath(import.meta.url)), "..");

const packagesSeenFrom = (folder, name) =>
  createRequire(join(folder, "package.json")).resolve.paths(name).map((place) => join(place, name))
    .filter((path) => existsSync(path));

/**
 * The pinned Bun, or undefined before an install. The `bun` package's install script moves the binary out of
 * the platform's package, over a short placeholder; where npm skipped that script, it has not moved.
 */
export function findBun() {
  const [bun] = packagesSeenFrom(root, "bun/package.json").map((file) => dirname(realpathSync(file)));
  if (!bun) return undefined;
  const windows = process.platform === "win32";
  const platform = `${windows ? "windows" : process.platform}-${process.arch.replace("arm64", "aarch64")}`;
  const unmoved = [platform, `${platform}-musl`].flatMap((name) =>
    packagesSeenFrom(bun, `@oven/bun-${name}/bin/${windows ? "bun.exe" : "bun"}`)
  );
  return [join(bun, "bin", "bun.exe"), ...unmoved]
    .find((path) => statSync(path, { throwIfNoEntry: false })?.size > 1_000_000);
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
