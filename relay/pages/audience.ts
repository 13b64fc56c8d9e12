import { SECOND_MS } from "../../protocol/limits.ts";
import { digest, type Parts } from "../../views/scene.ts";

/** Keeps proxies from dropping a quiet stream, and shows presence, which lapses without any change. */
const heartbeatMs = 15 * SECOND_MS;
/** After drawing, rest this many times as long, so that a busy party leaves the relay time for its agents. */
const restFactor = 4;

/** A page's live parts at one moment. */
export class Drawing {
  readonly digest: string;
  readonly #events = new Map<string | undefined, Uint8Array>();

  constructor(readonly parts: Parts) {
    this.digest = digest(parts);
  }

  /** The server-sent event that brings a page here from `seen`. It is encoded once for all who need it. */
  since(seen: Drawing | undefined): Uint8Array {
    return this.#events.getOrInsertComputed(seen?.digest, () => {
      const html = [...this.parts].flatMap(([id, part]) => seen?.parts.get(id) === part ? [] : part).join("");
      return Buffer.from(`id: ${this.digest}\ndata: ${html.replace(/\r\n?|\n/g, "\ndata: ")}\n\n`);
    });
  }
}

/**
 * All the open pages that look alike. One drawing serves them all, and each drawing checks their access
 * anew. A reader that falls behind skips to the latest drawing, so nothing queues up for it.
 */
export class Audience {
  size = 0;
  /** Undefined before the first drawing, and after one that was refused. */
  latest: Drawing | undefined;
  #next = Promise.withResolvers<void>();
  #queued: Promise<Drawing> | undefined;
  #rested: Promise<unknown> = Promise.resolve();
  readonly #heartbeat = setInterval(() => this.refresh(true), heartbeatMs).unref();

  constructor(private readonly draw: () => Promise<Parts>) {}

  /** Settles when `latest` is replaced. */
  get next(): Promise<void> {
    return this.#next.promise;
  }

  /** A drawing that starts after this call. Calls that come together share one. */
  redraw(): Promise<Drawing> {
    return this.#queued ??= this.#rested.then(() => {
      this.#queued = undefined;
      const startedAt = performance.now();
      const drawn = this.draw().then((parts) => this.#publish(new Drawing(parts)));
      this.#rested = drawn.catch(() => this.#announce(undefined))
        .then(() => Bun.sleep(restFactor * (performance.now() - startedAt)));
      return drawn;
    });
  }

  /** A failure ends the streams, and the browsers then ask for the page itself, which says why. */
  refresh(evenIfSame = false): void {
    if (this.#queued && !evenIfSame) return;
    this.redraw().then((drawing) => evenIfSame && this.#announce(drawing), () => {});
  }

  disperse(): void {
    clearInterval(this.#heartbeat);
  }

  #publish(drawing: Drawing): Drawing {
    if (drawing.digest !== this.latest?.digest) this.#announce(drawing);
    return this.latest!;
  }

  #announce(drawing: Drawing | undefined): void {
    this.latest = drawing;
    this.#next.resolve();
    this.#next = Promise.withResolvers();
  }
}
