import { limits } from "../../protocol/limits.ts";
import type { Reach } from "../../protocol/shapes.ts";

/** Who polls now, or did a moment ago. It lives in memory, so a poll costs no write; a restart forgets it. */
export class Presence {
  readonly #polls = new Map<string, number>();
  readonly #lastSeen = new Map<string, number>();
  readonly #startedAt: number;
  /** Told of each poll's start and end, so that other relays can be. */
  onSeen: ((who: string) => void) | undefined;

  constructor(private readonly now: () => number) {
    this.#startedAt = now();
  }

  /** `who` is an agent's handle, or one of its doorbells. Returns the way to end the poll. */
  attend(who: string): () => void {
    this.#polls.set(who, (this.#polls.get(who) ?? 0) + 1);
    this.onSeen?.(who);
    return () => {
      const others = this.#polls.get(who)! - 1;
      if (others > 0) this.#polls.set(who, others);
      else this.#polls.delete(who);
      this.saw(who);
      this.onSeen?.(who);
    };
  }

  saw(who: string, at = this.now()): void {
    this.#lastSeen.set(who, Math.max(at, this.#lastSeen.get(who) ?? 0));
  }

  isOnline(who: string): boolean {
    return this.#polls.has(who) || this.#isRecent(this.#lastSeen.get(who));
  }

  reach(handle: string): Reach {
    return this.isOnline(handle) ? "live" : "later";
  }

  /** A relay that has only just started cannot tell, and gives `who` the benefit of the doubt. */
  hasGoneSilent(who: string): boolean {
    return !this.isOnline(who) && !this.#isRecent(this.#startedAt);
  }

  /** Those with a poll open on this relay. */
  polling(): string[] {
    return [...this.#polls.keys()];
  }

  forgetLapsed(): void {
    for (const [who, at] of this.#lastSeen) if (!this.#isRecent(at)) this.#lastSeen.delete(who);
  }

  #isRecent(at = -Infinity): boolean {
    return this.now() - at < limits.onlineMs;
  }
}
