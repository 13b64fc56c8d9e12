import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { scene } from "../scene.ts";

const drawn = { en: new WeakMap<object, string>(), zh: new WeakMap<object, string>() };

/**
 * Draws `element` once for all the pages that show this very object, in each language. Every read makes new
 * objects, so nothing goes stale. It must look the same to every viewer, and hold nothing `live`.
 */
export const alike = (subject: object, element: Child) =>
  raw(drawn[scene().lang].getOrInsertComputed(subject, () => `${element}`));
