// Builds the executable, since many tests run it, then runs the suite or the files named: all of them on SQLite,
// and then again on PostgreSQL those that have a relay in their own process. TEST_DATABASE=sqlite or postgres
// runs one pass alone.
import { readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { hasPostgres, startPostgres } from "../tests/support/postgres.ts";

const args = process.argv.slice(2);
const only = process.env.TEST_DATABASE;

const run = (args: string[], env = {}) =>
  Bun.spawn([process.execPath, ...args], {
    stdio: ["ignore", "inherit", "inherit"],
    env: { ...process.env, ...env },
  }).exited;
const test = (args: string[], env = {}) => run(["test", "--timeout=60000", ...args], env);

/** The test file, and all of the tests' own files that it imports, directly or not. */
function importsOf(test: string): Set<string> {
  const files = new Set([test]);
  for (const file of files) {
    const transpiler = new Bun.Transpiler({ loader: file.endsWith("x") ? "tsx" : "ts" });
    for (const { path } of transpiler.scanImports(readFileSync(file))) {
      const imported = resolve(file, "..", path);
      if (/^\..*\.tsx?$/.test(path) && imported.startsWith(resolve("tests"))) files.add(imported);
    }
  }
  return files;
}

/** Tests of the laptop, the operator's files or a browser have a relay too, but add no SQL and take minutes. */
function dependsOnDatabase(test: string): boolean {
  if (/^(doorbell|runners|deck|operation|postgres)\//.test(relative("tests", test))) return false;
  const files = importsOf(test);
  return files.has(resolve("tests/support/storage.ts")) && !files.has(resolve("tests/support/browser.ts"));
}

async function secondPass(): Promise<number> {
  // As with `bun test`, a name is any part of a path. What follows the first option goes to both passes.
  const firstOption = args.findIndex((arg) => arg.startsWith("-"));
  const names = firstOption < 0 ? args : args.slice(0, firstOption);
  const files = [...new Bun.Glob("tests/**/*.test.{ts,tsx}").scanSync({ absolute: true })].sort()
    .filter((file) => names.length === 0 || names.some((name) => file.includes(name.replace(/^\.\//, ""))))
    .filter(dependsOnDatabase);
  if (!hasPostgres) {
    console.error(
      `\nSkipped: tests/postgres, and the pass of ${files.length} test files on PostgreSQL. ` +
        "They need Debian's package: apt-get install postgresql",
    );
    return process.env.CI || only ? 1 : 0;
  }
  if (files.length === 0) return 0;
  console.error(`\nAgain on PostgreSQL: ${files.length} test files`);
  await using postgres = await startPostgres();
  return await test([...files, ...args.slice(names.length)], { TEST_POSTGRES: postgres.url });
}

if (only !== undefined && only !== "sqlite" && only !== "postgres") {
  throw new Error(`TEST_DATABASE is sqlite or postgres, not "${only}".`);
}
const failed = await run(["scripts/build.ts"]) || (only === "postgres" ? 0 : await test(args)) ||
  (only === "sqlite" ? 0 : await secondPass());
process.exit(failed);
