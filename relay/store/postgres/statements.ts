import type { SQL } from "bun";
import type { Param } from "../store.ts";

export type Rows<Row> = Row[] & { count: number; columns: SQL.ResultColumn[] };

/** A `?` with an even number of quotes after it, and so outside any literal. */
const placeholder = /\?(?=[^']*(?:'[^']*'[^']*)*$)/;
/** `integer`, which a larger parameter can widen; `bigint`; and the `numeric` that a sum of those is. */
const numberTypes = [23, 20, 1700];

class Statement {
  /** As a template, a statement is prepared once and pipelined even when it has no parameters. */
  readonly template: TemplateStringsArray;
  #numbers: string[] | undefined;

  constructor(text: string) {
    const parts = text.split(placeholder);
    this.template = Object.defineProperty(parts, "raw", { value: parts }) as unknown as TemplateStringsArray;
  }

  readonly withNumbers = <Row>(rows: Rows<Row>): Rows<Row> => {
    for (const row of rows as Record<string, unknown>[]) {
      this.#numbers ??= rows.columns.filter(({ type }) => numberTypes.includes(type)).map(({ name }) => name);
      for (const name of this.#numbers) if (row[name] !== null) row[name] = Number(row[name]);
    }
    return rows;
  };
}

const statements = new Map<string, Statement>();

/** Sends a statement now, behind those that the connection has not answered yet. */
export function execute<Row>(sql: SQL, text: string, params: Param[] = []): Promise<Rows<Row>> {
  const { template, withNumbers } = statements.getOrInsertComputed(text, () => new Statement(text));
  return sql<Rows<Row>>(template, ...params).then(withNumbers);
}
