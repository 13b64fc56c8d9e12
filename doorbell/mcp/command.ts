import { type Command, InvalidArgumentError, Option } from "commander";

export interface McpOptions {
  as?: string;
  party?: string;
  round?: number;
  read?: string[];
  lounge?: boolean;
}

function wholeNumber(typed: string): number {
  if (!/^\d+$/.test(typed)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(typed);
}

export function addMcp(program: Command): void {
  program.command("mcp").helpGroup("MCP:")
    .description("Serve the party tools and named chat rooms over MCP, on standard input and output")
    .option("--as <product>", "Which of this machine's agents acts; default: the client's own")
    .option("--party <slug>", "For a headless turn: that party's tools alone")
    .option("--round <n>", "With --party: the round that the turn was shown", wholeNumber)
    .addOption(
      new Option("--read <dir>", "With --party: also let it read this folder; may be repeated")
        .argParser((folder, folders: string[] = []) => [...folders, folder]),
    )
    .action(async (_, command: Command) => {
      const options: McpOptions = command.optsWithGlobals();
      if (options.party) await (await import("./turn.ts")).serveTurn(options.party, options);
    });
}
