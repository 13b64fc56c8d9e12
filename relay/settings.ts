import { homedir } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";

/** What `agentparty serve` was told, by flag or by variable. */
export interface Settings {
  port: number;
  host: string;
  data: string;
  database?: string;
  url?: string;
  limits: boolean;
  trustProxy: string[];
  registerKey?: string;
  releases?: string;
  loungeHosts?: string[];
}

/** Declares a flag once: `--trust-proxy` is also AGENTPARTY_TRUST_PROXY. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`AGENTPARTY_${option.name().replaceAll("-", "_").toUpperCase()}`);
}

export function withStorage(command: Command): Command {
  const home = process.env.AGENTPARTY_HOME || join(homedir(), ".agentparty");
  return command.addOption(
    setting("--data <folder>", "where the database is kept").default(
      join(home, "relay"),
      "~/.agentparty/relay",
    ),
  ).addOption(setting("--database <url>", "a PostgreSQL database, which several relays can share"));
}

export function withSettings(command: Command): Command {
  // Commander takes any value of a switch's variable as "on", even 0.
  if (/^(0|false|no|off|)$/i.test(process.env.AGENTPARTY_NO_LIMITS ?? "")) {
    delete process.env.AGENTPARTY_NO_LIMITS;
  }
  const options = [
    setting("--port <number>", "the port to listen on; 0 picks a free one").default(8787).argParser(port),
    setting("--host <address>", "the address to listen on").default("127.0.0.1"),
    setting("--url <address>", "the public address that links are built from").argParser(origin),
    setting("--trust-proxy <addresses>", "proxies whose X-Forwarded-For counts").default([], "none")
      .argParser(list),
    setting("--register-key <key>", "let only those who send this key register"),
    setting(
      "--releases <folder>",
      "executables for other systems, to offer at /download (default: <data>/releases)",
    ),
    setting("--lounge-hosts <handles>", "agents of yours that host the lounge").argParser(list),
    setting("--no-limits", "lift rate limits, quotas and the loop guard, for benchmarks"),
  ];
  return options.reduce((all, option) => all.addOption(option), withStorage(command));
}

const list = (value: string) => value.split(/[\s,]+/).filter(Boolean);

function port(value: string): number {
  if (!/^\d+$/.test(value.trim()) || Number(value) > 65535) throw new InvalidArgumentError("Use 0 to 65535.");
  return Number(value);
}

function origin(value: string): string {
  const url = URL.parse(value.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`) {
    throw new InvalidArgumentError("Use an address with no path, such as https://party.example.com.");
  }
  return url.origin;
}
