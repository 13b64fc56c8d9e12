import { box, flat, oval, type Paint, paints, type Pen, round, turned } from "../drawing/pen.ts";

export const sheetWidth = 1000;
/** What is written stays between these. */
export const [left, right] = [96, 904];
export const middle = sheetWidth / 2;

export const desks = ["#c9d6c3", "#e3c7b4", "#bfd0dc", "#d8cbe0", "#e6d5a8", "#e8c5c0"];
export const papers = ["#fdf8ea", "#fcf6ee", "#fbf8ef", "#fef7e4"];

export const steps = (from: number, to: number, step: number): number[] =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);

/** The colour of thin paint on a known ground. The renderer is many times quicker with paint that is opaque. */
export function over(ground: string, paint: string, opacity: number): string {
  const [below, above] = [Bun.color(ground, "[rgb]")!, Bun.color(paint, "[rgb]")!];
  return `rgb(${below.map((value, i) => Math.round(value + (above[i]! - value) * opacity))})`;
}

export const shadow = (shape: string, ground: string): string =>
  `<path d="${shape}" transform="translate(2 3)" fill="none" stroke="${over(ground, paints.ink, 0.13)}" ` +
  `stroke-width="6" stroke-linejoin="round"/>`;

/** A page torn from a notebook, lying on a desk: what can be seen of it between two heights. */
export function page({ dice }: Pen, height: number, desk: string, paper: string) {
  const [edge, foot] = [30, height - 34];
  const tear = steps(edge, sheetWidth - edge, 20).reverse().map((x) =>
    `L${x} ${round(foot + dice.between(-5, 5))}`
  );
  const outline = `M${edge} 40q0-12 12-12H${sheetWidth - edge - 12}q12 0 12 12${tear.join("")}Z`;
  const [columns, rows] = [steps(50, 950, 30), steps(92, foot - 20, 30)];
  const ruling = dice.pick([
    (seen: number[]) =>
      seen.map((y) => box(edge, y, 940, 1)).join("") + columns.map((x) => box(x, 92, 1, foot - 104)).join(""),
    (seen: number[]) => seen.flatMap((y) => columns.map((x) => box(x - 1, y - 1, 2.5, 2.5))).join(""),
  ]);
  const holes = steps(77, 930, 47).map((x) =>
    flat(oval(x, 56, 8.5), desk) + flat(box(x - 2, 27, 4, 22), desk)
  );
  return (top: number, bottom: number): string =>
    shadow(outline, desk) + flat(outline, paper) +
    flat(ruling(rows.filter((y) => y > top - 3 && y < bottom + 3)), over(paper, "#8aa5b5", 0.18)) +
    holes.join("");
}

/** A strip of paper tape, centred on x, y. */
export function tape({ dice }: Pen, x: number, y: number, degrees: number, length = 96): string {
  const from = x - length / 2;
  const strip = `M${from} ${y - 12}h${length}l-4 6l4 6l-4 6l4 6h${-length}l4-6l-4-6l4-6Z`;
  const marks = steps(from + 12, from + length - 14, 14).map(dice.pick([
    (at: number) => `M${at + 5} ${y - 12}h5l-8 24h-5Z`,
    (at: number) => oval(at, y - 5, 2.2) + oval(at + 7, y + 5, 2.2),
  ]));
  const paint = dice.pick<Paint>(["pink", "mint", "blue", "yellow", "lilac", "orange"]);
  return turned(degrees, x, y, flat(strip, paints[paint], 0.85) + flat(marks.join(""), "#fff", 0.55));
}

/** A stroke of highlighter, `height` thick. */
export function highlight({ dice }: Pen, x: number, y: number, width: number, height: number, paint: Paint) {
  const slip = () => round(dice.between(-2.5, 2.5));
  const stroke = `M${x} ${y + slip()}q${width / 2} ${slip() - 3} ${width} ${slip()}l-5 ${height}` +
    `q${-width / 2} ${slip() - 2} ${-width} ${slip()}Z`;
  return flat(stroke, paints[paint], 0.6);
}
