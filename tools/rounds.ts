// A write or a move carries the round that its caller last saw, so that a race cannot answer a newer
// question or skip a step.
import type { Event } from "../protocol/events.ts";
import type { Workflow } from "../protocol/shapes.ts";

/** A `Map` will do. A later round is always a greater mark. */
export interface Rounds {
  get(slug: string): number | undefined;
  set(slug: string, mark: number): unknown;
}

/** A mark's last two digits are the step, or 0 if it is not known. */
const perRound = 100;

export function lastShown(rounds: Rounds, slug: string): { round: number; step?: number } | undefined {
  const mark = rounds.get(slug);
  return mark ? { round: Math.floor(mark / perRound), step: mark % perRound || undefined } : undefined;
}

export function noteShown(rounds: Rounds, slug: string, round?: number, step?: number | null): void {
  if (round === undefined || (!step && round === lastShown(rounds, slug)?.round)) return;
  rounds.set(slug, round * perRound + (step ?? 0));
}

export function noteEvents(rounds: Rounds, events: Event[]): void {
  for (const { party, payload: { todo, step } } of events) {
    const round = (step ?? todo)?.round;
    // An event may be older than what the caller has read since.
    if (party && round && round >= (lastShown(rounds, party)?.round ?? 0)) {
      noteShown(rounds, party, round, step?.i);
    }
  }
}

export const noteStanding = (
  rounds: Rounds,
  slug: string,
  { workflow }: { workflow: Workflow | null },
): void => noteShown(rounds, slug, workflow?.round, workflow?.step);
