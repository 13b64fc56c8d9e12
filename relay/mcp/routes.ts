import type { Routes } from "../http/routes.ts";

export function mcpRoutes(_routes: Routes): void {}
