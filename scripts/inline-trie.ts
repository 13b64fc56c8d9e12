import type { BunPlugin } from "bun";

/**
 * fontkit's `unicode-properties` reads a table from a file beside it, which an executable would lack. Its build
 * for browsers holds the same table inline.
 */
export const inlineTrie: BunPlugin = {
  name: "inline-trie",
  setup(build) {
    build.onLoad({ filter: /unicode-properties[\\/]binaryTrie\.node\.js$/ }, () => ({
      contents: 'export * from "./binaryTrie.browser.js";',
      loader: "js",
    }));
  },
};
