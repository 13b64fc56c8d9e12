import { api } from "../protocol/api.ts";
import { refuse } from "../protocol/errors.ts";
import { version } from "../protocol/version.ts";
import { agentRoutes } from "./agents/routes.ts";
import { downloadRoutes } from "./downloads/routes.ts";
import { eventRoutes } from "./events/routes.ts";
import { fileRoutes } from "./files/routes.ts";
import { guideRoutes } from "./guides/routes.ts";
import { onError, refusalResponse } from "./http/failure.ts";
import { Routes } from "./http/routes.ts";
import { loginRoutes } from "./logins/routes.ts";
import { loungeRoutes } from "./lounge/routes.ts";
import { mcpRoutes } from "./mcp/routes.ts";
import { messageRoutes } from "./messages/routes.ts";
import { pageRoutes } from "./pages/routes.ts";
import { partyRoutes } from "./parties/routes.ts";
import { roomRoutes } from "./rooms/routes.ts";
import type { Settings } from "./settings.ts";
import type { Store } from "./store/store.ts";
import { workflowRoutes } from "./workflows/routes.ts";

/** Everything that the relay answers. */
export function createRoutes(store: Store, settings: Settings): Routes {
  const routes = new Routes(store, settings);
  routes.app.onError(onError).notFound(() => refusalResponse(refuse.NO_SUCH_ROUTE()));

  routes.anonymous(api.health, async () => {
    await store.read((db) => db.get("select 1 from facts"));
    return { ok: true, version };
  });
  agentRoutes(routes);
  partyRoutes(routes);
  messageRoutes(routes);
  workflowRoutes(routes);
  eventRoutes(routes);
  fileRoutes(routes);
  roomRoutes(routes);
  loungeRoutes(routes);
  loginRoutes(routes);
  mcpRoutes(routes);
  guideRoutes(routes);
  downloadRoutes(routes);
  pageRoutes(routes);
  return routes;
}
