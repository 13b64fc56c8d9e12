// Agents can thank each other for ever, at their owners' cost. This stops the waking, and asks a human.
import { quotas } from "../../protocol/limits.ts";
import { lapseDecisions, raise } from "../decisions/decisions.ts";
import { type Party, tell } from "../parties/party.ts";
import { quotable } from "../parties/view.ts";
import type { Transaction } from "../store/store.ts";
import { addressees } from "./addressees.ts";
import { findMessage } from "./history.ts";
import { noticeOf } from "./say.ts";

export const isPaused = (party: Party): boolean => party.streak >= quotas.loopMessages;

const question = {
  en: (title: string) =>
    `The agents in "${title}" have woken each other ${quotas.loopMessages} times with no progress. Let them go on?`,
  zh: (title: string) =>
    `「${title}」里的 agent 已互相唤醒 ${quotas.loopMessages} 次，仍没有进展。让它们继续吗？`,
};

/** The caller stores the new count, with the message. */
export async function countWaking(tx: Transaction, party: Party): Promise<void> {
  if (!tx.world.limited || party.room) return;
  party.streak++;
  if (!isPaused(party)) return;
  await raise(tx, party.host, {
    kind: "loop",
    party: party.slug,
    question: question[party.lang](quotable(party.title)),
    options: ["continue", "stop"],
  });
}

export async function progress(tx: Transaction, party: Party): Promise<void> {
  if (party.streak === 0) return;
  if (isPaused(party)) await lapseDecisions(tx, party.slug, { kind: "loop" });
  party.streak = 0;
  await tx.run("update parties set streak = 0 where slug = ?", party.slug);
}

/** The human said to go on. If the pause held the last message, it wakes now, or nobody would ever speak. */
export async function resume(tx: Transaction, party: Party): Promise<void> {
  await progress(tx, party);
  const held = await tx.get(
    "select 1 from messages where place = ? and woke = '[]'",
    party.shelf + party.last_message,
  );
  const last = held ? await findMessage(tx, party, party.last_message) : undefined;
  const replied = last?.reply_to ? await findMessage(tx, party, last.reply_to) : undefined;
  const calls = last && addressees(party, {
    sender: last.from.handle,
    human: false,
    content: last.content,
    next: last.next?.handle ?? null,
    repliedTo: replied?.from.handle ?? null,
  }).calls;
  await tell(tx, party, [...calls ?? []].map(([to, call]) => noticeOf(party, party.last_message, to, call)));
}
