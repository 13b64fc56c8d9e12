import { limits } from "../../protocol/limits.ts";
import type { BoardEntry, Message } from "../../protocol/shapes.ts";
import { clip } from "../../protocol/text.ts";
import { latestMessages } from "../messages/history.ts";
import type { Party } from "../parties/party.ts";
import type { Reader } from "../store/store.ts";
import { boardOf } from "../workflows/board.ts";

/** What a woken agent needs in order to do a step without another call. */
export interface Briefing {
  board: BoardEntry[];
  recent: Message[];
  truncated?: true;
}

/** Shorter than this, a text says nothing, and it is better to leave whole entries out. */
const minChars = 120;

export async function briefingOn(db: Reader, party: Party): Promise<Briefing> {
  const board = await boardOf(db, party);
  const recent = await latestMessages(db, party, limits.stepMessages);
  // The rest of the payload is the step and the reader's rules.
  const room = limits.maxPayloadBytes - bytes([party.flow?.steps, party.members.map((seat) => seat.handle)]) -
    Math.max(...party.members.map((seat) => bytes(seat.rules)));
  const fits = (briefing: Briefing) => bytes(briefing) <= Math.max(room, limits.maxPayloadBytes / 4);

  let briefing: Briefing = { board, recent };
  // The longest texts give way first, so that one essay cannot crowd out the other answers.
  for (let chars = limits.maxValueChars / 2; !fits(briefing) && chars >= minChars; chars >>= 1) {
    briefing = {
      board: briefing.board.map((entry) => ({ ...entry, value: clip(entry.value, chars) })),
      recent: briefing.recent.map((message) => ({ ...message, content: clip(message.content, chars) })),
      truncated: true,
    };
  }
  while (!fits(briefing)) {
    briefing.board = newerPart(briefing.board);
    briefing.recent = newerPart(briefing.recent);
  }
  return briefing;
}

const bytes = (value: unknown) => Buffer.byteLength(JSON.stringify(value));
const newerPart = <Item>(items: Item[]) => items.slice(Math.ceil(items.length / 4));
