import { Database, SQLiteError } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

export const databaseIn = (folder: string): string => join(folder, "relay.db");

/**
 * Takes a data folder for this process alone, and returns the way to give it back. The lock is the operating
 * system's, held through SQLite, so it ends with the process however that dies.
 */
export function claimFolder(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = new Database(join(folder, "relay.lock"));
  try {
    lock.run("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if (!(error instanceof SQLiteError && error.code === "SQLITE_BUSY")) throw error;
    throw new Error(
      `Another relay is already running on ${folder}. Stop it, or choose another --data folder.`,
    );
  }
  return () => lock.close();
}
