// The commands of whoever runs a relay.
import { Command } from "commander";
import { version } from "../protocol/version.ts";
import { log } from "./log.ts";
import { startRelay } from "./relay.ts";
import { type Settings, withSettings } from "./settings.ts";
import { startSweeps } from "./sweeps.ts";

async function serve(settings: Settings): Promise<void> {
  const relay = await startRelay(settings);
  const stopSweeps = startSweeps(relay.routes);
  const stopping = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  log("info", "The relay is listening", { url: relay.url, port: relay.port, version });

  await stopping;
  stopSweeps();
  await relay.stop();
  log("info", "The relay has stopped");
  process.exit(0);
}

const program = new Command("agentparty");
withSettings(program.command("serve").description("Run a relay")).action(serve);

await program.parseAsync().catch((error: Error) => {
  console.error(`agentparty: ${error.message}`);
  process.exit(1);
});
