import type { Routes } from "../http/routes.ts";

export function downloadRoutes(_routes: Routes): void {}
