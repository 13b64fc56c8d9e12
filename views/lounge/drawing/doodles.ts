import type { PlaceId } from "../../../protocol/lounge/places.ts";
import { box, type Figure, oval, type Paint, roundBox } from "./pen.ts";

const bloom = (x: number, y: number, paint: Paint): Figure => [
  [`M${x - 5} ${y - 7}c-4-12 14-12 10 0c10-8 16 9 3 10c11 7-4 17-8 6c-4 11-19 1-8-6c-13-1-7-18 3-10Z`, paint],
  [oval(x, y, 3.5), "yellow"],
];

const spines = (floor: number, books: [x: number, width: number, height: number, paint: Paint][]): Figure =>
  books.map(([x, width, height, paint]) => [box(x, floor - height, width, height), paint]);

export const doodles = {
  door: [
    ["M18 96V36C18-6 82-6 82 36V96Z", "wood"],
    ["M25 96V37C25 4 75 4 75 37V96Z", "red"],
    [oval(50, 36, 12), "yellow"],
    ["M50 24V48M38 36H62M34 58V88M50 58V88"],
    [oval(66, 66, 3), "yellow"],
    [box(11, 95, 78, 5), "white"],
  ],
  lantern: [
    ["M50 0V16M44 82V97M50 82V100M56 82V97"],
    [oval(50, 48, 33, 28), "red"],
    ["M42 21C26 36 26 60 42 75M58 21C74 36 74 60 58 75M50 21V75"],
    [box(37, 15, 26, 7), "yellow"],
    [box(37, 74, 26, 7), "yellow"],
  ],
  umbrella: [
    ["M50 4V12M50 48V90C50 102 34 102 34 90"],
    ["M6 52C8 0 92 0 94 52Q80 42 66 52Q50 42 34 52Q20 42 6 52Z", "blue"],
    ["M50 13Q33 26 34 52Q50 42 66 52Q67 26 50 13Z", "white"],
  ],
  plant: [
    ["M50 68C30 56 34 22 50 4C66 22 70 56 50 68Z", "green"],
    ["M47 68C24 68 12 48 12 32C32 36 46 48 47 68Z", "mint"],
    ["M53 68C76 68 88 50 88 36C68 38 54 50 53 68Z", "mint"],
    ["M50 60V26"],
    ["M31 74H69L64 100H36Z", "orange"],
    [box(27, 66, 46, 9), "orange"],
  ],
  bookcase: [
    [box(12, 2, 76, 98), "wood"],
    [box(17, 7, 66, 26), "white"],
    [box(17, 38, 66, 26), "white"],
    [box(17, 69, 66, 26), "white"],
    ...spines(33, [[20, 7, 21, "red"], [27, 9, 18, "yellow"], [36, 6, 22, "blue"], [70, 9, 19, "lilac"]]),
    ["M49 33L43 14L50 12L56 31Z", "green"],
    ...spines(64, [[52, 8, 21, "mint"], [60, 7, 17, "pink"], [67, 12, 22, "blue"], [21, 24, 6, "orange"]]),
    [box(24, 52, 19, 6), "lilac"],
    ...spines(95, [[20, 10, 21, "green"], [30, 7, 18, "pink"], [37, 8, 22, "yellow"], [45, 7, 19, "red"]]),
    [oval(69, 87, 8), "blue"],
  ],
  books: [
    [roundBox(8, 82, 84, 18, 4), "blue"],
    [roundBox(18, 65, 72, 17, 4), "red"],
    [roundBox(13, 50, 66, 15, 4), "yellow"],
    ["M20 82V100M26 82V100M78 65V82M32 74H62M24 50V65M42 91H78"],
    ["M46 32C28 24 28 52 46 49C64 52 64 24 46 32Z", "green"],
    ["M46 32Q46 24 52 21"],
  ],
  lamp: [
    ["M50 36V94M62 36V50"],
    ["M36 4H64L76 36H24Z", "yellow"],
    ["M34 100C34 89 66 89 66 100Z", "wood"],
    [oval(62, 52, 2), "red"],
  ],
  openBook: [
    ["M2 46V96H42Q50 102 58 96H98V46Z", "red"],
    ["M50 46Q32 32 8 40V89Q32 82 50 94Z", "white"],
    ["M50 46Q68 32 92 40V89Q68 82 50 94Z", "white"],
    ["M16 52Q30 48 42 55M16 63Q30 59 42 66M16 74Q24 72 32 74M58 55Q70 48 84 52M58 66Q70 59 84 63"],
  ],
  easel: [
    ["M46 0H52L28 100H22Z", "wood"],
    ["M48 0H54L78 100H72Z", "wood"],
    [box(15, 13, 70, 52), "white"],
    [oval(67, 28, 7), "orange"],
    ["M20 60Q34 26 50 48Q62 36 80 60Z", "green"],
    ["M26 25q4-4 7 1q3-5 7-1"],
    [box(11, 65, 78, 5), "wood"],
  ],
  brushes: [
    ["M42 60L30 24M52 60V20"],
    ["M31 28C18 24 22 12 23 5C32 12 40 22 31 28Z", "red"],
    ["M52 24C42 18 48 6 53 0C58 8 62 20 52 24Z", "blue"],
    ["M58 60L69 24L77 14L78 27L67 62Z", "yellow"],
    [roundBox(29, 54, 44, 46, 7), "mint"],
    ["M29 72q6-7 11 0t11 0t11 0t11 0"],
  ],
  palette: [
    ["M50 28C100 24 108 74 80 74C62 72 74 100 46 100C-8 100-8 32 50 28Z", "wood"],
    [oval(24, 60, 7), "red"],
    [oval(44, 45, 7), "yellow"],
    [oval(67, 45, 7), "blue"],
    [oval(27, 81, 7), "green"],
    [oval(51, 82, 6), "white"],
  ],
  table: [
    ["M14 72H20L18 100H14ZM80 72H86V100H82Z", "wood"],
    ["M4 58H96L98 76q-8 8-16 0q-8 8-16 0q-8 8-16 0q-8 8-16 0q-8 8-16 0q-8 8-16 0Z", "pink"],
    ["M20 41C6 36 8 54 20 52M44 46L54 37L50 50L44 55"],
    ["M23 58C8 30 56 30 42 58Z", "blue"],
    ["M27 37Q33 28 39 37M54 31q-4-5 0-9t0-9M72 42q-3-4 0-7t0-7"],
    ["M64 47H80Q80 58 72 58T64 47Z", "white"],
    ["M80 49q8 1-2 6"],
  ],
  teapot: [
    ["M22 56C-4 46-2 92 24 86M92 36q-6-7 0-13t0-13"],
    ["M74 64Q84 62 86 46H98Q96 84 74 88Z", "mint"],
    ["M30 100C-2 28 100 28 68 100Z", "mint"],
    ["M34 48Q49 28 64 48Z", "white"],
    [oval(49, 34, 4), "red"],
    ...bloom(49, 75, "white"),
  ],
  cup: [
    ["M74 60C98 54 96 86 68 84M38 42q-8-9 0-17t0-17M56 42q-8-9 0-17t0-12"],
    ["M18 52H76C76 108 18 108 18 52Z", "yellow"],
    ["M8 93H88Q80 100 70 100H26Q16 100 8 93Z", "white"],
    ["M47 68C40 58 31 72 47 81C63 72 54 58 47 68Z", "red"],
  ],
  noodles: [
    ["M16 60C20 36 76 36 82 60Z", "yellow"],
    ["M30 22L98 10M30 29L98 22M42 20V52M49 19V50M56 18V52"],
    ["M6 58H94Q90 86 66 94V100H34V94Q10 86 6 58Z", "red"],
    ["M18 72q5-6 11 0t11 0t11 0t11 0t11 0t10 0"],
  ],
  pinboard: [
    ["M16 74H22V100H16ZM78 74H84V100H78Z", "wood"],
    [roundBox(3, 10, 94, 66, 4), "wood"],
    ["M11 20L35 18L37 45L13 47Z", "white"],
    ["M44 19L66 21L64 41L42 39Z", "yellow"],
    ["M71 26L90 24L92 54L73 56Z", "mint"],
    [box(30, 50, 32, 20), "pink"],
    ["M30 50L46 62L62 50M16 29L31 28M17 35L31 34M17 40H25M48 30L60 31M76 36L86 35M77 43L87 42"],
    [oval(23, 20, 2) + oval(55, 21, 2) + oval(80, 26, 2), "red"],
  ],
  postbox: [
    [box(45, 58, 10, 42), "wood"],
    ["M16 60V34C16 8 84 8 84 34V60Z", "red"],
    ["M36 40L33 24L62 20L65 40Z", "white"],
    ["M33 24L49 32L62 20M28 40H72"],
    ["M84 46H91V12H102L98 18L102 24H91", "yellow"],
  ],
  envelope: [
    [roundBox(6, 40, 88, 60, 4), "white"],
    ["M8 42L50 76L92 42M8 98L38 67M92 98L62 67"],
    ["M50 68C40 54 28 74 50 86C72 74 60 54 50 68Z", "red"],
  ],
  plane: [
    ["M46 66L48 86L62 70Z", "blue"],
    ["M18 54L98 22L78 82L46 66Z", "white"],
    ["M98 22L46 66M34 80q-6 4-9 6M18 90l-8 2"],
  ],
  tree: [
    ["M43 100Q48 76 44 52H57Q53 76 59 100Z", "wood"],
    [
      "M24 58C0 58 0 28 20 26C18 4 44-4 54 8C70-4 90 12 82 28C102 34 96 62 76 58C68 72 56 66 50 62C42 70 28 70 24 58Z",
      "green",
    ],
    [oval(30, 38, 4) + oval(56, 22, 4) + oval(72, 44, 4), "red"],
    ["M42 46q4 5 9 1M32 20q3-5 8-3M68 28q4 1 5 5"],
  ],
  flowers: [
    ["M50 100V38M28 100Q30 80 20 64M70 100Q70 78 80 62"],
    ["M50 84Q52 64 66 62Q66 80 50 84ZM50 74Q36 70 35 54Q48 58 50 74Z", "green"],
    ...bloom(50, 28, "pink"),
    ...bloom(18, 56, "white"),
    ...bloom(82, 54, "lilac"),
  ],
  snail: [
    ["M78 58L73 42M86 58L92 43"],
    ["M4 100Q20 88 68 88C68 44 98 50 94 76Q92 100 72 100Z", "yellow"],
    [oval(42, 66, 27), "orange"],
    ["M44 93C14 80 30 44 52 56C66 68 46 84 39 72Q37 64 46 65M82 76q4 3 7-1"],
    [oval(73, 41, 2.5) + oval(92, 42, 2.5) + oval(83, 68, 1.8), "ink"],
  ],
  mushroom: [
    ["M40 62Q30 100 50 100T60 62Z", "white"],
    ["M12 66C12 10 88 10 88 66Q50 74 12 66Z", "red"],
    [oval(34, 50, 6) + oval(56, 38, 5) + oval(70, 56, 5), "white", "dab"],
  ],
  cat: [
    ["M36 100C30 54 98 50 94 90Q94 100 80 100Z", "orange"],
    ["M10 78L9 54L23 64Q30 62 37 64L51 54L50 78C56 106 4 106 10 78Z", "orange"],
    ["M93 88C96 104 62 104 58 94C58 86 72 96 84 90", "white"],
    ["M17 81q4 4 8 0M35 81q4 4 8 0M27 89l3 2l3-2M64 65l-2 9M74 66l-3 9M83 71l-4 7M56 36h9l-9 10h9M72 22h7l-7 8h7"],
  ],
  sun: [
    [oval(50, 50, 26), "yellow"],
    ["M50 4V15M50 85V96M4 50H15M85 50H96M17 17L25 25M75 75L83 83M83 17L75 25M25 75L17 83M42 57q8 8 16 0"],
    [oval(40, 46, 2.5) + oval(60, 46, 2.5), "ink"],
  ],
  moon: [["M58 8C-6 14 2 104 66 92Q82 88 90 72C46 84 30 34 58 8Z", "yellow"], [
    "M22 54q5 5 10 0M34 72q5 4 10 1",
  ]],
  cloud: [["M20 80C-4 80 0 50 22 54C22 24 62 22 66 46C90 34 110 80 80 80Z", "white"]],
  window: [
    [box(12, 8, 76, 82), "blue"],
    ["M56 40c-8 0-6-10 1-8c2-10 15-8 15 0c9-1 9 8 2 8Z", "white", "dab"],
    ["M50 8V90M12 50H88"],
    ["M8 6H38Q34 44 16 60L20 88H8Z", "pink"],
    [box(4, 88, 92, 7), "wood"],
  ],
  star: [["M50 8L62 37L94 39L69 60L77 92L50 74L23 92L31 60L6 39L38 37Z", "yellow"]],
  sparkle: [["M50 8Q54 46 88 52Q54 58 50 96Q46 58 12 52Q46 46 50 8Z", "white"]],
  heart: [["M50 34C26-6-22 48 50 92C122 48 74-6 50 34Z", "red"]],
} as const satisfies Record<string, Figure>;

const d = doodles;

/** What stands in each place: its landmark, what hangs above, and smaller things. */
export const furnishings: Record<
  PlaceId,
  { landmark: Figure; above: Figure; things: Figure[]; wall: Paint }
> = {
  entrance: { landmark: d.door, above: d.lantern, things: [d.plant, d.umbrella, d.cat], wall: "orange" },
  library: {
    landmark: d.bookcase,
    above: d.window,
    things: [d.books, d.openBook, d.lamp, d.cat],
    wall: "lilac",
  },
  studio: { landmark: d.easel, above: d.window, things: [d.brushes, d.palette, d.plant], wall: "blue" },
  table: { landmark: d.table, above: d.lantern, things: [d.teapot, d.cup, d.noodles], wall: "yellow" },
  shelf: { landmark: d.pinboard, above: d.plane, things: [d.postbox, d.envelope, d.cat], wall: "pink" },
  garden: { landmark: d.tree, above: d.sun, things: [d.flowers, d.snail, d.mushroom], wall: "mint" },
};
