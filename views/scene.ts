import type { JSX } from "hono/jsx/jsx-runtime";
import type { Lang } from "../protocol/shapes.ts";

/** Who a page is drawn for, and where. */
export interface Scene {
  lang: Lang;
  /** The relay's public address. */
  relay: string;
  /** The page's own path and query. */
  here: string;
  loggedIn: boolean;
}

/** The HTML of each `<Live>` part of a page, by its id. */
export type Parts = Map<string, string>;

let current: Scene & { parts: Parts } | undefined;

/** `work` is synchronous, as components are, so no other page can be drawn in between. */
export function within<Result>(forWhom: Scene, work: () => Result): Result {
  current = { ...forWhom, parts: new Map() };
  try {
    return work();
  } finally {
    current = undefined;
  }
}

export const draw = (forWhom: Scene, view: JSX.Element): { html: string; parts: Parts } =>
  within(forWhom, () => ({ html: `${view}`, parts: scene().parts }));

export function scene(): Scene & { parts: Parts } {
  if (!current) throw new Error("Only a component that is being drawn has a scene.");
  return current;
}

/** The reader's language. Both wordings stand side by side, so that neither can be forgotten. */
export const t = <Words>(en: Words, zh: Words): Words => scene().lang === "zh" ? zh : en;

/** This page's address with one query parameter set. */
export function hereWith(name: string, value: string): string {
  const query = new URL(scene().here, "http://relay").searchParams;
  query.set(name, value);
  return `?${query}`;
}

const digests = new WeakMap<Parts, string>();

/** Of a finished drawing. Equal for two of a page exactly when nothing live in it has changed. */
export const digest = (parts: Parts): string =>
  digests.getOrInsertComputed(parts, () => Bun.hash([...parts.values()].join("")).toString(36));
