import { join } from "node:path";

const root = join(import.meta.dir, "..");

await Bun.build({
  entrypoints: [join(root, "server.ts")],
  root,
  format: "esm",
  splitting: true,
  minify: true,
  bytecode: true,
  compile: {
    outfile: join(root, "dist", "agentparty"),
    // The program runs inside other people's projects, whose files must not configure it.
    autoloadDotenv: false,
    autoloadBunfig: false,
  },
});
console.log("Built dist/agentparty");
