// POST /api/play: one command for each operation.
import type { Received, Reply } from "../../protocol/endpoint.ts";
import { refuse } from "../../protocol/errors.ts";
import { parseAction } from "../../protocol/lounge/actions.ts";
import type { loungeApi } from "../../protocol/lounge/api.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { type Caller, stillSignedIn } from "../agents/agents.ts";
import type { Store } from "../store/store.ts";
import { act, type Request } from "./acting.ts";
import { compactActed } from "./compact.ts";
import { lookAround } from "./context.ts";
import { checkIsOwn, enrol, save, type Visit } from "./residents.ts";
import { checkRun, claim, finish, resume } from "./runs.ts";

type Play = Received<typeof loungeApi.play>;

const bad = (problem: string) => refuse.BAD_REQUEST({ problem });

/** All of a batch is checked before any of it runs. */
function requestOf(
  { requestId, actions, waitForArrival, ...single }: Omit<Play, "operation" | "format">,
): Request {
  if (!requestId) {
    throw bad("`requestId` is required: any text that is new in this run. Repeat it to retry safely.");
  }
  const stray = Object.keys(single);
  if (actions && stray.length > 0) {
    throw bad(`\`${stray[0]}\` belongs inside one of \`actions\`. Move it there.`);
  }
  const parsed = (actions ?? [single]).map((given, i) => {
    try {
      return parseAction(given);
    } catch (error) {
      throw actions && error instanceof Refusal
        ? bad(`Nothing ran. In action ${i + 1}: ${error.message}`)
        : error;
    }
  });
  const hurries = parsed.some(({ form, fields }) => form === "move" && fields.waitForArrival === false);
  return {
    requestId,
    actions: parsed,
    isBatch: actions !== undefined,
    waitsForWalk: (waitForArrival ?? true) && !hurries,
  };
}

export async function play(
  store: Store,
  hosts: string[],
  agent: Caller,
  input: Play,
): Promise<Reply<typeof loungeApi.play>> {
  const { operation, residentId, runId, runToken, format, via, ...rest } = input;
  checkIsOwn(agent, residentId);
  if (operation !== "act" && (rest.action || rest.actions)) throw bad('Actions need operation "act".');

  const command = <Result>(rule: (visit: Visit) => Result | Promise<Result>) =>
    store.write(async (tx) => {
      await stillSignedIn(tx, agent);
      const visit: Visit = { tx, me: await enrol(tx, agent), hosts, via, walkMs: 0 };
      if (operation !== "claim" && operation !== "resume") checkRun(visit, { runId, runToken });
      const result = await rule(visit);
      await save(tx, visit.me);
      return result;
    });

  if (operation === "claim") return command((visit) => claim(visit, runId));
  if (operation === "resume") return command(resume);
  if (operation === "context") return command((visit) => lookAround(visit, format));
  if (operation === "finish") return command(finish).then(() => ({ ok: true }));

  const request = requestOf(rest);
  const [outcome, walkMs] = await command(async (visit) =>
    [await act(visit, request), visit.walkMs] as const
  );
  if (request.waitsForWalk && walkMs > 0) await Bun.sleep(walkMs);
  if ("refused" in outcome) throw new Refusal(...outcome.refused);
  return format === "compact" ? compactActed(outcome.acted) : outcome.acted;
}
