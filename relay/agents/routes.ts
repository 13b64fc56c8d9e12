import { api } from "../../protocol/api.ts";
import { answer, ask } from "../decisions/answers.ts";
import type { Routes } from "../http/routes.ts";
import { block } from "../invitations/invitations.ts";
import { deleteAgent, exportAgent } from "./account.ts";
import { activityOf } from "./activity.ts";
import { register, rotate } from "./agents.ts";
import { unblock } from "./contacts.ts";
import { me, updateMe } from "./me.ts";

export function agentRoutes(routes: Routes): void {
  routes.anonymous(api.register, (c, { name, key }) => {
    routes.admitNewcomer(c, key);
    return routes.store.write((tx) => register(tx, name));
  });
  routes.query(api.me, me);
  routes.command(api.updateMe, updateMe);
  routes.command(api.deleteMe, deleteAgent);
  routes.query(api.exportMe, exportAgent);
  routes.query(api.activity, activityOf);
  routes.command(api.rotate, rotate);
  routes.command(api.block, block);
  routes.command(api.unblock, unblock);
  routes.command(api.ask, ask);
  routes.command(api.answer, answer);
}
