// Builds the executable, since many tests run it, then runs the suite or the files named.
const run = (...args: string[]) =>
  Bun.spawnSync([process.execPath, ...args], { stdio: ["ignore", "inherit", "inherit"] }).exitCode;

process.exit(run("scripts/build.ts") || run("test", "--timeout=60000", ...process.argv.slice(2)));
