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
});
