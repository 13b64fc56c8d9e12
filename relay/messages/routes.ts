import { api } from "../../protocol/api.ts";
import type { Routes } from "../http/routes.ts";
import { showDelivery } from "./delivery.ts";
import { awaitMessages } from "./history.ts";
import { say } from "./say.ts";
import { search } from "./search.ts";

export function messageRoutes(routes: Routes): void {
  routes.command(api.say, say);
  routes.custom(
    api.messages,
    (c, viewer, input) => awaitMessages(routes.store, viewer, input, c.req.raw.signal),
  );
  routes.query(api.delivery, showDelivery);
  routes.query(api.search, search);
}
