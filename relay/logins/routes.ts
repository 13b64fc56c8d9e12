import type { Routes } from "../http/routes.ts";

export function loginRoutes(_routes: Routes): void {}
