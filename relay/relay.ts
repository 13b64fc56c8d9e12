import { isLoopback } from "../protocol/client.ts";
import { refuse } from "../protocol/errors.ts";
import { limits } from "../protocol/limits.ts";
import { createRoutes } from "./app.ts";
import { startEpoch } from "./events/feed.ts";
import { refusalResponse } from "./http/failure.ts";
import { isForeign } from "./http/loopback.ts";
import type { Routes } from "./http/routes.ts";
import type { Settings } from "./settings.ts";
import { openStore } from "./store/open.ts";
import { createWorld, type World } from "./world.ts";

export interface Relay {
  url: string;
  port: number;
  routes: Routes;
  /** Answers the polls, finishes the writes in hand, and closes the store. */
  stop(): Promise<void>;
}

/** How long a stop waits for slow clients. */
const graceMs = 3000;

export async function startRelay(settings: Settings, nature: Partial<Pick<World, "now" | "random">> = {}) {
  if (!settings.url && /^(0\.0\.0\.0|\[?::\]?|)$/.test(settings.host)) {
    throw new Error(
      `--host ${settings.host} listens everywhere, so links need --url: the address that others use.`,
    );
  }
  const store = await openStore(settings, createWorld({ ...nature, limited: settings.limits }));
  try {
    await store.write(startEpoch);
    return listen(createRoutes(store, settings));
  } catch (error) {
    await store.close();
    throw error;
  }
}

function listen(routes: Routes): Relay {
  const { store, settings, app } = routes;
  const local = isLoopback(settings.host);
  const server = Bun.serve({
    hostname: settings.host,
    port: settings.port,
    development: false,
    reusePort: false,
    // Bun's default is shorter than a long poll.
    idleTimeout: limits.maxWaitS + 15,
    // Our own limits come first, with a sentence that explains them.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
    fetch: (request, server): Response | Promise<Response> =>
      local && isForeign(request.headers, url)
        ? refusalResponse(refuse.FOREIGN_HOST())
        : app.fetch(request, server),
  });
  const url = new URL(settings.url ?? server.url);
  store.world.url = url.origin;

  async function stop() {
    store.bell.close();
    const impatience = setTimeout(() => server.stop(true), graceMs);
    await server.stop();
    clearTimeout(impatience);
    await server.stop(true);
    await store.close();
  }
  return { url: url.origin, port: server.port!, routes, stop };
}
