import { commandRunner } from "./command.ts";
import type { Runner } from "./runner.ts";
import type { RunnerSettings } from "./settings.ts";

/** How this product is woken, given its entry in config.json. Undefined if it has no runner. */
export function runnerFor(_product: string, settings: RunnerSettings = {}): Runner | undefined {
  if (settings.command) return commandRunner(settings.command);
}
