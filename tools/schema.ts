import * as z from "zod";

/** The part of JSON Schema that tells a model or a person what to send. The tool itself checks the rest. */
export interface Outline {
  type?: string;
  description?: string;
  enum?: string[];
  items?: Outline;
  anyOf?: Outline[];
  properties?: Record<string, Outline>;
  additionalProperties?: unknown;
  required?: string[];
}

export type InputOutline = { type: "object"; properties: Record<string, Outline>; required?: string[] };

interface Trim {
  hidden?: string[];
  terse?: boolean;
}

function trimmed(full: Outline, described: boolean): Outline {
  const inner = (one: Outline) => trimmed(one, described);
  return {
    type: full.type,
    description: described ? full.description : undefined,
    enum: full.enum,
    items: full.items && inner(full.items),
    anyOf: full.anyOf?.map(inner),
    properties: full.properties &&
      Object.fromEntries(Object.entries(full.properties).map(([name, one]) => [name, inner(one)])),
    additionalProperties: full.additionalProperties ? true : undefined,
    required: full.required?.length ? full.required : undefined,
  };
}

export function outline(input: z.ZodObject, { hidden = [], terse = false }: Trim = {}): InputOutline {
  const full = z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as Outline;
  for (const name of hidden) delete full.properties?.[name];
  // Zod counts a field as optional when it is cleaned up first, so the fields themselves are asked.
  const required = Object.keys(full.properties ?? {}).filter((name) =>
    !input.shape[name].safeParse(undefined).success
  );
  return JSON.parse(JSON.stringify(trimmed({ ...full, required }, !terse)));
}
