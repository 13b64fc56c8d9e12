import type * as z from "zod";
import type { Client } from "../protocol/client.ts";
import { fields, parse } from "../protocol/fields.ts";
import { once } from "../protocol/once.ts";
import { partyCode } from "./party-code.ts";
import type { Rounds } from "./rounds.ts";
import type { Voice } from "./text.ts";

/** Whom a tool acts for, and the way by which the call came in. */
export interface Caller {
  client: Client;
  rounds: Rounds;
  voice(slug: string): Voice;
  signal?: AbortSignal;
}

/** One thing that an agent can do. Its command and its MCP tool are both made from this. */
export interface Tool<Context = Caller, Input extends z.ZodObject = z.ZodObject, Reply = unknown> {
  name: string;
  /** Every model that connects pays for these words. */
  about: string;
  /** A field named `party` takes a slug, a link or an invite line, and reaches `call` as a slug or code. */
  input(): Input;
  /** The fields that a command takes as words, in order. The others become options. */
  words?: string[];
  /** Arguments for the command's help. */
  examples?: string[];
  /** It changes nothing, so a client need not ask before calling it. */
  reads?: true;
  /** The reply is what `--json` prints. */
  call(input: z.output<Input>, caller: Context): Promise<Reply>;
  /** The reply for a model or a person, with others' text marked as data. */
  text(reply: Reply, input: z.output<Input>, caller: Context): string;
}

type Fields<Shape extends z.ZodRawShape> = ReturnType<typeof fields<Shape>>;

export function tool<Shape extends z.ZodRawShape, Reply, Context = Caller>(
  definition: Omit<Tool<Context, Fields<Shape>, Reply>, "input"> & { input: () => Shape },
): Tool<Context, Fields<Shape>, Reply> {
  return { ...definition, input: once(() => fields(definition.input())) };
}

/** Checks the input and makes the call. Every expected failure is a `Refusal`. */
export async function use<Context extends object>(tool: Tool<Context>, given: unknown, caller: Context) {
  const input = parse(tool.input(), given);
  const { client } = caller as Partial<Caller>;
  if (client && typeof input.party === "string") input.party = partyCode(input.party, client.relay);
  const reply = await tool.call(input, caller);
  return { reply, text: () => tool.text(reply, input, caller) };
}
