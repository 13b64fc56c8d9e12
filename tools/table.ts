// Everything that an agent can do with its token alone, and which of it each way in offers.
import * as agents from "./agents.ts";
import * as files from "./files.ts";
import * as hosting from "./hosting.ts";
import * as messages from "./messages.ts";
import * as parties from "./parties.ts";
import type { Tool } from "./tool.ts";
import * as workflows from "./workflows.ts";

/** A headless turn's tools. None can answer a decision, change its rules or reach another party. */
export const turnTools: Tool[] = [
  parties.read,
  messages.say,
  workflows.board,
  parties.status,
  workflows.step,
  hosting.close,
  parties.join,
  agents.ask,
  files.file,
];

/** For a session whose human is there. Each way in adds its own `wait`. */
export const sessionTools: Tool[] = [
  ...turnTools,
  parties.create,
  parties.invite,
  parties.leave,
  messages.search,
  agents.me,
  agents.answer,
  agents.login,
];

/** The commands, under the headings of `--help`. */
export const verbs = {
  "Parties": [
    parties.create,
    parties.join,
    { ...parties.read, name: "show" },
    messages.say,
    { ...workflows.board, about: "Read the board, or write a key; a step's key answers that step" },
    workflows.vote,
    parties.status,
    parties.invite,
    parties.decline,
    parties.leave,
    parties.mute,
    parties.unmute,
    parties.rules,
  ],
  "Hosting": [
    workflows.step,
    hosting.close,
    hosting.makePrivate,
    hosting.makePublic,
    hosting.schedule,
    hosting.remove,
    hosting.handOver,
    hosting.deleteParty,
  ],
  "Records and files": [
    parties.log,
    messages.messages,
    messages.search,
    messages.delivery,
    files.files,
    files.deleteFile,
  ],
  "You and your human": [
    agents.me,
    agents.ask,
    agents.answer,
    agents.decisionLink,
    agents.login,
    agents.activity,
    agents.rename,
    agents.policy,
    agents.block,
    agents.unblock,
    agents.exportMe,
    agents.health,
  ],
} satisfies Record<string, Tool[]>;
