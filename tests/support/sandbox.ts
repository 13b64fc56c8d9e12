// Importing this cuts the process off from the real home, keys and agent session.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const allowed = /^(PATH|LANG|CI|TEST_\w+)$/;
export const scratch = mkdtempSync(join(tmpdir(), "ap-"));

for (const name of Object.keys(process.env)) if (!allowed.test(name)) delete process.env[name];
process.env.HOME = process.env.TMPDIR = scratch;
