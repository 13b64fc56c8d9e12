import { refuse } from "../../protocol/errors.ts";
import type { World } from "../world.ts";
import { Bell } from "./bell.ts";
import { migrationsAfter, schemaVersion } from "./migrations.ts";
import { Connection, explained, SqliteReader } from "./sqlite-connection.ts";
import { WalSync } from "./sqlite-sync.ts";
import type { Command, Param, Reader, Store, Transaction } from "./store.ts";

/**
 * `WalSync` does the sync that `normal` leaves out, and nothing is answered before it. A long log lets a
 * checkpoint write each busy page once, for thousands of posts.
 */
const writerPragmas = `pragma journal_mode = wal; pragma synchronous = normal; pragma fullfsync = on;
  pragma wal_autocheckpoint = 16000; pragma cache_size = -12000; pragma foreign_keys = on`;

/** Enough to share a sync widely, and few enough that one batch is built while another syncs. */
const maxBatch = 48;
/** More than this in line means overload, and a prompt 503 is kinder than a late answer. */
const maxQueued = 10_000;

interface Job {
  command: Command<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

class SqliteTransaction extends SqliteReader implements Transaction {
  readonly topics: string[] = [];

  run(sql: string, ...params: Param[]): Promise<number> {
    return Promise.resolve(this.prepared(sql).run(...params).changes);
  }

  send(sql: string, ...params: Param[]): void {
    this.prepared(sql).run(...params);
  }

  ring(topic: string): void {
    this.topics.push(topic);
  }
}

/** Group commit: commands that arrive together share one transaction and one sync, each under a savepoint. */
export class SqliteStore implements Store {
  readonly bell = new Bell();
  readonly #writer: Connection;
  readonly #reader: Connection;
  readonly #sync: WalSync;
  readonly #queue: Job[] = [];
  #draining: Promise<void> | undefined;

  constructor(file: string, readonly world: World) {
    this.#writer = new Connection(file, writerPragmas);
    migrate(this.#writer);
    this.#reader = new Connection(file, "pragma query_only = on");
    this.#sync = new WalSync(file);
  }

  async read<Result>(look: (db: Reader) => Promise<Result>): Promise<Result> {
    try {
      return await look(new SqliteReader(this.#reader, this.world));
    } catch (error) {
      throw explained(error);
    } finally {
      // It may have seen a commit that is still on its way to the disk.
      if (this.#sync.pending) await this.#sync.pending;
    }
  }

  write<Result>(command: Command<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#queue.length >= maxQueued) throw refuse.UNAVAILABLE({ reason: "it is busy", retry_after: 1 });
      this.#queue.push({ command, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    await this.#sync.pending;
    this.#sync.close();
    this.#reader.close();
    this.#writer.close();
  }

  async #drain(): Promise<void> {
    do {
      // One turn of the event loop lets every request that has arrived join this batch.
      await new Promise(setImmediate);
      await this.#commit(this.#queue.splice(0, maxBatch));
    } while (this.#queue.length > 0);
    this.#draining = undefined;
  }

  async #commit(batch: Job[]): Promise<void> {
    const afterwards: (() => void)[] = [];
    try {
      this.#do("begin immediate");
      for (const job of batch) afterwards.push(await this.#attempt(job));
      this.#do("commit");
    } catch (error) {
      if (this.#writer.db.inTransaction) this.#do("rollback");
      const failure = explained(error);
      return batch.forEach((job) => job.reject(failure));
    }
    this.#sync.committed();
    this.#sync.pending!.then(() => afterwards.forEach((settle) => settle()));
  }

  /** Runs one command, and returns what is to happen once its batch is on disk. */
  async #attempt({ command, resolve, reject }: Job): Promise<() => void> {
    const tx = new SqliteTransaction(this.#writer, this.world);
    this.#do("savepoint command");
    try {
      const result = await command(tx);
      this.#do("release command");
      return () => {
        for (const topic of tx.topics) this.bell.ring(topic);
        resolve(result);
      };
    } catch (error) {
      // A full or failing disk ends the whole transaction, and the batch with it.
      if (!this.#writer.db.inTransaction) throw error;
      this.#do("rollback to command");
      this.#do("release command");
      return () => reject(explained(error));
    }
  }

  #do(sql: string): void {
    this.#writer.statement(sql).run();
  }
}

function migrate(connection: Connection): void {
  const { db } = connection;
  db.transaction(() => {
    const version = connection.statement<{ user_version: number }>("pragma user_version").get()!.user_version;
    for (const sql of migrationsAfter(version)) {
      // An `integer` key is SQLite's own row id, 64 bits wide, and the quickest way to a row.
      db.run(
        sql.replaceAll("/* clustered */", "without rowid").replaceAll(
          "bigint primary key",
          "integer primary key",
        ),
      );
    }
    db.run(`pragma user_version = ${schemaVersion}`);
  }).immediate();
}
