// A write or a move carries the round that its caller last saw, so that a race cannot answer a newer
// question or skip a step.
import type { Event } from "../protocol/events.ts";

/** A `Map` will do. */
export interface Rounds {
  get(key: string): number | undefined;
  set(key: string, round: number): unknown;
}

const moveKey = (slug: string) => `${slug}.move`;

export const roundToAnswer = (rounds: Rounds, slug: string) => rounds.get(slug);
export const roundToLeave = (rounds: Rounds, slug: string) => rounds.get(moveKey(slug));

export function noteShown(rounds: Rounds, slug: string, round: number | undefined): void {
  if (round === undefined) return;
  rounds.set(slug, round);
  rounds.set(moveKey(slug), round);
}

/**
 * An answer can open the next round, which the caller may then answer but not yet leave: a model that
 * sends "write the plan" and "next step" in one breath has not seen that the first already moved on.
 */
export function noteAnswered(rounds: Rounds, slug: string, round: number | undefined): void {
  if (round !== undefined) rounds.set(slug, round);
}

export function noteEvents(rounds: Rounds, events: Event[]): void {
  for (const { party, payload } of events) {
    const round = (payload.todo ?? payload.step)?.round;
    // An event may be older than what the caller has read since.
    if (party && round && round >= (rounds.get(party) ?? 0)) noteShown(rounds, party, round);
  }
}
