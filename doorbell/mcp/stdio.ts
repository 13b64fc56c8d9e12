import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type Offer, toolServer } from "../../tools/mcp.ts";

/** Serves until the client closes our standard input. Standard output carries the protocol alone. */
export async function serve(offers: Offer[], instructions?: string): Promise<void> {
  serveStdio(() => toolServer(offers, instructions), { onerror: (error) => console.error(error.message) });
  await new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
}
