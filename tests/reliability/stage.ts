import { testRelay } from "../support/relay.ts";
import { sceneOn } from "./scene.ts";

/** A relay in this process that sets as many scenes as it is asked for. */
export async function stage() {
  const relay = await testRelay({ limits: false });
  const suspend = (handle) =>
    relay.store.write((tx) => tx.run("update agents set suspended = 1 where handle = ?", handle));
  return Object.assign(relay, { scene: (wish) => sceneOn(relay, suspend, wish) });
}
