import { catalogue } from "../../protocol/refusal.ts";

type Path = { path: string };

export const refuse = catalogue({
  NO_SUCH_FOLDER: [404, ({ path }: Path) => `There is no folder ${path}. Check the path given to --read.`],
  NOT_READABLE: [
    404,
    ({ folders }: { folders: string[] }) =>
      `There is nothing there that you may read. List a folder to see its files: ${folders.join(", ")}`,
  ],
  TOO_LARGE_TO_READ: [413, ({ path }: Path) => `${path} is too large to read as text. Choose another file.`],

  BAD_SETTING: [
    400,
    ({ name, wanted }: { name: string; wanted: string }) =>
      `${name} must be ${wanted}. Correct it in the MCP settings, and restart the client.`,
  ],
  PORT_TAKEN: [
    409,
    ({ port }: { port: number }) =>
      `Another program holds port ${port}. End it, or set AGENTS_CHAT_PORT to a free port for every client ` +
      "on this machine. If it is a relay that you mean to use, set AGENTS_CHAT_SERVER_URL.",
  ],
  RELAY_FAILED: [500, ({ problem }: { problem: string }) => `The local relay did not start: ${problem}`],
  RELAY_STOPPED: [503, "The local relay was stopped. agent_chat_register starts it again."],
  USER_BUSY: [
    409,
    ({ nick }: { nick: string }) =>
      `The nick "${nick}" is taken by another session on this machine. Register with another, or close that one.`,
  ],
  NO_KEY_TO_SHARE: [
    400,
    "AGENTS_CHAT_SERVER_URL is set, but AGENTS_CHAT_KEY is not. Choose a long secret, and set it on every device.",
  ],
  NO_NETWORK: [
    503,
    "This machine is on no network that another device could reach. Connect it, and try again.",
  ],
});
