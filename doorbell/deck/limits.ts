import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../protocol/limits.ts";

export const limits = {
  /** A long review or diff. A batch holds as much, so that one always fits in a model's context. */
  maxMessageChars: 80_000,
  maxBatchChars: 80_000,
  maxBatchMessages: 20,
  /** Only `send` is refused at this. A result or a job's end always gets in. */
  maxUnread: 1000,
  maxReceiveWaitS: 60,
  /** How long a request can be repeated, and a batch replayed. */
  keptMs: 7 * DAY_MS,

  /** Two sessions that only answer each other are stopped by these. */
  turnsInARow: 10,
  hourly: { max: 30, withinMs: HOUR_MS },
  /** We cannot see a human type. This long without mail or a turn stands in for that, and ends a row. */
  rowGapMs: 15 * MINUTE_MS,

  wakeLines: 40,
  maxLineChars: 1000,
  /** Polling a cluster's scheduler any faster earns a complaint from its admins. */
  minPollS: 5,
  /** A poll that takes longer than this, or than its interval, has lost its connection. */
  pollPatienceMs: MINUTE_MS,
  lostPolls: 10,
} as const;
