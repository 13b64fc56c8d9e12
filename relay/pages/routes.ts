import type { Routes } from "../http/routes.ts";

export function pageRoutes(_routes: Routes): void {}
