// Runs the pinned Bun in this checkout, after installing whatever the lock file asks for.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { become, findBun, root } from "./find-bun.mjs";

const lock = readFileSync(join(root, "bun.lock"), "utf8");
const installed = join(root, "node_modules", ".installed-lock");

if (!existsSync(installed) || readFileSync(installed, "utf8") !== lock) {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const install = `npx --yes bun@${dependencies.bun} install --frozen-lockfile`;
  const { status } = spawnSync(install, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(installed, lock);
}

become(findBun(), process.argv.slice(2), { cwd: root });
