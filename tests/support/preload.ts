import { afterAll } from "bun:test";
import { rmSync } from "node:fs";
import { scratch } from "./sandbox.ts";

afterAll(() => rmSync(scratch, { recursive: true, force: true }));
