import { folder } from "./executable.ts";

/** The settings that give a test's relay an empty database of its own. */
export function freshStorage() {
  return Promise.resolve({ data: folder("data") });
}
