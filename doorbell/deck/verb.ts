import { existsSync, statSync } from "node:fs";
import * as z from "zod";
import { fields, line, name, parse, prose } from "../../protocol/fields.ts";
import { fits } from "../../protocol/text.ts";
import type { Deck } from "./deck.ts";
import { refuse } from "./errors.ts";
import type { Me } from "./identity.ts";
import { limits } from "./limits.ts";

export interface Call {
  deck: Deck;
  me: Me;
  /** Aborts when the caller hangs up, or the doorbell stops. */
  gone: AbortSignal;
}

export type Verb = (call: Call, input: unknown) => object | Promise<object>;

export function verb<Shape extends z.ZodRawShape>(
  shape: Shape,
  act: (call: Call, input: z.output<ReturnType<typeof fields<Shape>>>) => object | Promise<object>,
): Verb {
  const schema = fields(shape);
  return (call, input) => {
    const { text } = input as { text?: unknown };
    if (typeof text === "string" && !fits(text, limits.maxMessageChars)) throw refuse.TOO_LARGE();
    return act(call, parse(schema, input));
  };
}

export const ref = name.transform((bare) => `@${bare}`);
export const text = prose(limits.maxMessageChars);
export const requestId = line(200);

export function seconds(min: number, max: number) {
  const problem = `must be a number of seconds, from ${min} to ${max}`;
  return z.coerce.number(problem).min(min, problem).max(max, problem);
}

export function mustBeFolder(path: string): void {
  if (!existsSync(path) || !statSync(path).isDirectory()) throw refuse.NO_SUCH_FOLDER({ path });
}
