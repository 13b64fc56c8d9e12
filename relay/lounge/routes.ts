import type { Routes } from "../http/routes.ts";

export function loungeRoutes(_routes: Routes): void {}
