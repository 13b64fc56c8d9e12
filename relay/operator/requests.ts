import { senderOf } from "../http/admission.ts";
import type { Answer } from "../http/listen.ts";
import type { Routes } from "../http/routes.ts";
import { log } from "../log.ts";

export interface Answered {
  method: string;
  /** The pattern, since a path may hold a private party's code or a login link's secret. */
  route: string;
  status: number;
  ms: number;
  address?: string;
}

export type Observer = (request: Answered) => void;

export const logRequest: Observer = (request) =>
  log("info", "A request was answered", { ...request, ms: Math.round(request.ms * 10) / 10 });

/** Tells the observers of each answer. With none, a request costs nothing more. */
export function observed(routes: Routes, observers: Observer[], answer: Answer): Answer {
  if (observers.length === 0) return answer;
  const { app, settings } = routes;
  return async (request, server) => {
    const startedAt = performance.now();
    const [matches] = app.router.match(request.method.replace("HEAD", "GET"), app.getPath(request));
    const named = matches.find(([[, { path }]]) => !path.endsWith("*"))?.[0][1];
    // Once a connection has closed, it has no address.
    const address = settings.logRequests ? senderOf(routes, request, server) : undefined;
    const response = await answer(request, server);
    const answered = {
      method: named ? request.method : "other",
      route: named?.path ?? "other",
      status: response.status,
      ms: performance.now() - startedAt,
      address,
    };
    for (const observer of observers) observer(answered);
    return response;
  };
}
