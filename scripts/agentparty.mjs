#!/usr/bin/env node
// The `agentparty` command of an npm install: the same source, on the Bun that npm installed beside it.
import { join } from "node:path";
import { become, findBun, root } from "./find-bun.mjs";

const bun = findBun();
if (!bun) {
  console.error("agentparty: Bun is missing. Install again, with npm's optional dependencies allowed.");
  process.exit(1);
}

// The program runs inside other people's projects, whose .env and bunfig.toml must not reach it.
const isolated = ["--no-env-file", `--config=${join(root, "bunfig.toml")}`];
become(bun, [...isolated, join(root, "server.ts"), ...process.argv.slice(2)]);
