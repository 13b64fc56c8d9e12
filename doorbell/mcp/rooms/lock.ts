import { Database } from "bun:sqlite";

/**
 * Opens a database that no other process can open until this one closes it or dies, which is the one lock
 * that every platform releases by itself. Undefined if another keeps it for longer than `patienceMs`.
 */
export async function openAlone(path: string, patienceMs: number): Promise<Database | undefined> {
  const giveUpAt = performance.now() + patienceMs;
  do {
    const db = new Database(path, { strict: true });
    try {
      db.run("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
      return db;
    } catch (error) {
      db.close();
      if ((error as { code?: string }).code !== "SQLITE_BUSY") throw error;
    }
    // Two that tried together can both fail, and must not try together again.
    await Bun.sleep(5 + Math.random() * 20);
  } while (performance.now() < giveUpAt);
  return undefined;
}
