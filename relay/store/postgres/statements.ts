import type { SQL } from "bun";
import type { Param } from "../store.ts";

export type Rows<Row> = Row[] & { count: number; columns: SQL.ResultColumn[] };

const templates = new Map<string, TemplateStringsArray>();
/** A `?` with an even number of quotes after it, and so outside any literal. */
const placeholder = /\?(?=[^']*(?:'[^']*'[^']*)*$)/;

/** As a template, a statement is prepared once and pipelined even when it has no parameters. */
function templateOf(text: string): TemplateStringsArray {
  let template = templates.get(text);
  if (!template) {
    const parts = text.split(placeholder);
    template = Object.defineProperty(parts, "raw", { value: parts }) as unknown as TemplateStringsArray;
    templates.set(text, template);
  }
  return template;
}

/** Sends a statement now, behind those that the connection has not answered yet. */
export function execute<Row>(sql: SQL, text: string, params: Param[] = []): Promise<Rows<Row>> {
  return sql<Rows<Row>>(templateOf(text), ...params).then(withNumbers);
}

/** `bigint`, and the `numeric` that a sum of them is. */
const wideTypes = [20, 1700];

function withNumbers<Row>(rows: Rows<Row>): Rows<Row> {
  if (rows.length === 0) return rows;
  for (const { name, type } of rows.columns) {
    if (!wideTypes.includes(type)) continue;
    for (const row of rows as Record<string, unknown>[]) {
      if (row[name] !== null) row[name] = Number(row[name]);
    }
  }
  return rows;
}
