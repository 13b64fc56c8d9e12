import type { BunPlugin } from "bun";

/**
 * On Node, the MCP SDK loads all of Ajv at start, to check answers to forms that we never send. The validator
 * that it uses on other runtimes costs nothing to load.
 */
export const withoutAjv: BunPlugin = {
  name: "without-ajv",
  setup(build) {
    build.onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents:
        `export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "./validators/cfWorker.mjs";
        export { default as process } from "node:process";`,
      loader: "js",
    }));
  },
};
