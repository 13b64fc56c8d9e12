import { folder } from "./executable.ts";
import { freshSchema } from "./postgres.ts";

/** Set in the suite's second pass. A test of SQLite's own file skips itself then. */
export const onPostgres = process.env.TEST_POSTGRES !== undefined;

/** The settings that give a test's relay an empty database of its own. */
export async function freshStorage() {
  const data = folder("data");
  return onPostgres ? { data, database: await freshSchema(process.env.TEST_POSTGRES) } : { data };
}
