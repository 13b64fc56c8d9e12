import type { RequestId } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { SECOND_MS } from "../../protocol/limits.ts";
import { type Offer, toolServer } from "../../tools/mcp.ts";

/** A cancellation that arrives within this of the answer crossed it on the way. */
export const crossingMs = SECOND_MS / 2;

const justAnswered = new Map<unknown, () => void>();

/** A client ignores the answer to a call that it has cancelled, so what that answer used up must be undone. */
export function ifCancelledLate(id: RequestId, undo: () => void): void {
  justAnswered.set(id, undo);
  setTimeout(() => justAnswered.delete(id), crossingMs).unref();
}

/**
 * One of these runs beside every open session, and mostly waits. Compiled code and uncollected garbage would
 * add half again to its memory, for no speed that anyone could notice. Call the result for each message.
 */
function frugal(): () => void {
  Bun.unsafe.setJITPolicy(10_000);
  let messages = 0;
  return () => void (++messages % 200 === 0 && setTimeout(() => Bun.gc(true)));
}

/** Serves until the client closes our standard input. Standard output carries the protocol alone. */
export async function serve(offers: Offer[], instructions?: string): Promise<void> {
  const tidy = frugal();
  const transport = new StdioServerTransport();
  const onerror = (error: Error) => console.error(error.message);
  serveStdio(() => toolServer(offers, instructions), { transport, onerror });

  const { onmessage, onclose } = transport;
  transport.onmessage = (message) => {
    if ("method" in message && message.method === "notifications/cancelled") {
      justAnswered.get(message.params?.requestId)?.();
      justAnswered.delete(message.params?.requestId);
    }
    onmessage?.(message);
    tidy();
  };
  await new Promise<void>((resolve) => transport.onclose = resolve);
  onclose?.();
}
