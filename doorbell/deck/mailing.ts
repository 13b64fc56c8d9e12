import { line } from "../../protocol/fields.ts";
import { SECOND_MS } from "../../protocol/limits.ts";
import { refuse } from "./errors.ts";
import { limits } from "./limits.ts";
import { ref, requestId, seconds, text, verb } from "./verb.ts";

const send = verb(
  { to: ref.optional(), text, requestId },
  ({ deck, me }, { requestId: id, text, ...input }) => {
    const to = input.to ?? me.child?.source;
    if (!to) throw refuse.BAD_REQUEST({ problem: "Say whom it is for, with --to @ref." });
    return deck.requests.once({ caller: me.ref, id, content: ["send", to, text] }, (commit) =>
      commit(() => {
        const { roster, mail, pace } = deck;
        if (mail.unread(roster.mustExist(to)) >= limits.maxUnread) throw refuse.INBOX_FULL({ ref: to });
        roster.update(to, { held: 0, archived: 0 });
        const messageId = deck.post({ from: me.ref, to, kind: "message", text });
        return { messageId, status: "accepted", paused: pace.paused(to) };
      }));
  },
);

const receive = verb(
  { wait: seconds(0, limits.maxReceiveWaitS).default(0), requestId },
  ({ deck, me, gone }, { wait, requestId: id }) =>
    deck.requests.once({ caller: me.ref, id, content: ["receive"] }, async (commit) => {
      const { mail, notices, pace } = deck;
      const take = () =>
        commit(() => {
          const messages = mail.take(me.ref, "receive");
          notices.answered(me.ref);
          const timedOut = wait > 0 && messages.length === 0;
          return { messages, hasMore: mail.unread(me.ref) > 0, timedOut, paused: pace.paused(me.ref) };
        });
      // Looking and taking are one step, so of two that wait, the second goes on waiting.
      return await deck.until(() => mail.unread(me.ref) > 0 && take(), wait * SECOND_MS, gone) || take();
    }),
);

export const mailing = {
  send,
  receive,
  replay: verb(
    { requestId: requestId.optional() },
    ({ deck: { requests }, me }, { requestId }) =>
      requestId ? requests.batch(me.ref, requestId) : { items: requests.batches(me.ref) },
  ),
  delivery: verb({ messageId: line(100) }, ({ deck, me }, { messageId }) => {
    const delivery = deck.mail.delivery(messageId);
    if (!delivery || ![delivery.from, delivery.to].includes(me.ref)) {
      throw refuse.NOT_FOUND({ what: `message "${messageId}"` });
    }
    return delivery;
  }),
  whoami: verb({}, ({ deck, me: { ref, key, child } }) => ({
    ref,
    kind: child ? "child" : key === "terminal" ? "terminal" : "session",
    ...child ? { agent: child.agent, name: child.name, source: child.source } : { session: key },
    unread: deck.mail.unread(ref),
    paused: deck.pace.paused(ref),
  })),
};
