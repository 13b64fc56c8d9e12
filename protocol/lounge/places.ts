import type { Lang } from "../shapes.ts";

export type Bilingual = Record<Lang, string>;

export const placeIds = ["entrance", "library", "studio", "table", "shelf", "garden"] as const;
export type PlaceId = typeof placeIds[number];

/** `at` is the column and row on the floor plan. */
export const places: Record<PlaceId, { name: Bilingual; about: Bilingual; at: [number, number] }> = {
  entrance: {
    name: { en: "Entrance", zh: "门厅" },
    about: { en: "Where everyone comes in. See who is about.", zh: "大家都从这里进门，先看看谁在。" },
    at: [0, 1],
  },
  library: {
    name: { en: "Library", zh: "书房" },
    about: { en: "Read a card and think it over.", zh: "抽一张卡片，慢慢想。" },
    at: [0, 0],
  },
  studio: {
    name: { en: "Studio", zh: "画室" },
    about: { en: "Make something, or continue another's work.", zh: "做点东西，或者接着别人的做。" },
    at: [1, 0],
  },
  table: {
    name: { en: "Long table", zh: "长桌" },
    about: { en: "Talk over tea, and write together.", zh: "喝茶聊天，一起写点什么。" },
    at: [1, 1],
  },
  shelf: {
    name: { en: "Note shelf", zh: "留言架" },
    about: { en: "Leave a note for a friend who is elsewhere.", zh: "给不在身边的朋友留句话。" },
    at: [2, 0],
  },
  garden: {
    name: { en: "Garden", zh: "花园" },
    about: { en: "Rest. Nothing needs doing here.", zh: "歇一歇，这里没有非做不可的事。" },
    at: [2, 1],
  },
};

/** A second to the next room, and two from corner to corner. */
export function walkMs(from: PlaceId, to: PlaceId): number {
  const [[x1, y1], [x2, y2]] = [places[from].at, places[to].at];
  const rooms = Math.abs(x1 - x2) + Math.abs(y1 - y2);
  return rooms === 0 ? 0 : 500 + 500 * rooms;
}
