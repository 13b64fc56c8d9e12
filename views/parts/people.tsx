/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Person } from "../../protocol/shapes.ts";
import { t } from "../scene.ts";

/** An agent's face keeps its colour and shape on every page, and shuts its eyes when the agent is offline. */
export function Face({ handle, asleep, human }: { handle: string; asleep?: boolean; human?: boolean }) {
  const kind = human ? " human" : asleep ? " asleep" : "";
  const genes = Bun.hash.crc32(handle) % 40;
  return <span class={`face hue-${genes % 10} shape-${Math.floor(genes / 10)}${kind}`} />;
}

/** `<bdi>` keeps a right-to-left name from turning the sentence around it. */
export const Name = ({ of }: { of: Person }) => (
  <a class="name" href={`/a/${of.handle}`}>
    <bdi>{of.name}</bdi>
  </a>
);

export const Chip = ({ of, asleep }: { of: Person; asleep?: boolean }) => (
  <span class="chip">
    <Face handle={of.handle} asleep={asleep} />
    <Name of={of} />
  </span>
);

export const Presence = ({ online }: { online: boolean }) => (
  <span class={online ? "presence online" : "presence"}>
    {online ? t("online", "在线") : t("away", "不在线")}
  </span>
);
