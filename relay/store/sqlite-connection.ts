import { Database, SQLiteError, type Statement } from "bun:sqlite";
import { refuse } from "../../protocol/errors.ts";
import { log } from "../log.ts";
import type { World } from "../world.ts";
import type { Param, Reader } from "./store.ts";

/**
 * SQLite's `like` ignores case already. And where it can see a bare `?` in a join or a limit, it plans the
 * statement afresh for each value, at five times the cost; a `+` changes nothing but that.
 */
const inSqlite = (sql: string) => sql.replaceAll(" ilike ", " like ").replaceAll("?", "+?");

/** A connection that prepares each statement once. */
export class Connection {
  readonly db: Database;
  readonly #statements = new Map<string, Statement<unknown, Param[]>>();

  constructor(file: string, pragmas: string) {
    this.db = new Database(file);
    // A wait for another process's lock holds up every request, so it is short.
    this.db.run(`pragma busy_timeout = 200; pragma temp_store = memory; ${pragmas}`);
  }

  statement<Row>(sql: string): Statement<Row, Param[]> {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.db.prepare(inSqlite(sql)));
    return statement as Statement<Row, Param[]>;
  }

  close(): void {
    for (const statement of this.#statements.values()) statement.finalize();
    this.db.close();
  }
}

export class SqliteReader implements Reader {
  readonly now: number;

  constructor(protected readonly connection: Connection, readonly world: World) {
    this.now = world.now();
  }

  get<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    return Promise.resolve(this.prepared<Row>(sql).get(...params) ?? undefined);
  }

  all<Row>(sql: string, ...params: Param[]): Promise<Row[]> {
    return Promise.resolve(this.prepared<Row>(sql).all(...params));
  }

  /** SQLite has one writer, so every row is as good as locked. */
  take<Row>(sql: string, ...params: Param[]): Promise<Row | undefined> {
    return this.get(sql, ...params);
  }

  protected prepared<Row>(sql: string): Statement<Row, Param[]> {
    return this.connection.statement(sql);
  }
}

const troubles: Record<string, string> = {
  FULL: "its disk is full",
  IOERR: "its disk is full or failing",
  CANTOPEN: "its database cannot be opened",
  READONLY: "its database is read-only",
  BUSY: "its database is locked",
  LOCKED: "its database is locked",
  CORRUPT: "its database is damaged",
  NOTADB: "its database is damaged",
};

/** The database's own trouble becomes a 503. Any other error is the rule's, and stays as it is. */
export function explained(error: unknown): unknown {
  const reason = error instanceof SQLiteError && troubles[error.code?.split("_")[1] ?? ""];
  if (!reason) return error;
  log("error", "The database failed", { reason });
  return refuse.UNAVAILABLE({ reason, retry_after: 1 });
}
