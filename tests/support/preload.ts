// Runs before any source loads, so that no test can reach the real home, keys or agent session.
import { afterAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const allowed = /^(PATH|LANG|CI|TEST_\w+)$/;
const scratch = mkdtempSync(join(tmpdir(), "ap-"));

for (const name of Object.keys(process.env)) if (!allowed.test(name)) delete process.env[name];
process.env.HOME = process.env.TMPDIR = scratch;

afterAll(() => rmSync(scratch, { recursive: true, force: true }));
