import type { World } from "../world.ts";
import { claimFolder, databaseIn } from "./data-folder.ts";
import { SqliteStore } from "./sqlite.ts";
import type { Store } from "./store.ts";

export interface Storage {
  data: string;
}

/** Opens and migrates the store. `beside` is for an operator's command, which may run while a relay does. */
export function openStore({ data }: Storage, world: World, { beside = false } = {}): Promise<Store> {
  const release = beside ? () => {} : claimFolder(data);
  try {
    const store = new SqliteStore(databaseIn(data), world);
    const close = store.close.bind(store);
    return Promise.resolve(Object.assign(store, { close: () => close().finally(release) }));
  } catch (error) {
    release();
    throw new Error(`Cannot open ${databaseIn(data)}: ${(error as Error).message}`);
  }
}
