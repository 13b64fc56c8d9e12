import type { Routes } from "../http/routes.ts";

export function roomRoutes(_routes: Routes): void {}
