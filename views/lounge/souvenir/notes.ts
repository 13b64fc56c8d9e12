// Quotations, each on a scrap of its own: a speech bubble, a library card or a taped note.
import type { Quotation } from "../../../protocol/lounge/shapes.ts";
import { creature } from "../drawing/creature.ts";
import { doodles } from "../drawing/doodles.ts";
import { box, flat, oval, paints, roundBox } from "../drawing/pen.ts";
import type { Area } from "./lettering.ts";
import { left, middle, right, shadow, tape } from "./paper.ts";
import type { Band, Desk } from "./sheet.ts";
import { provenance, sheetWords } from "./words.ts";

const tints = ["#fdf0b8", "#fbdfda", "#dff0e1", "#deebf6", "#ebe3f5"];
const [padding, gap] = [28, 40];
const fullWidth = right - left;
const halfWidth = (fullWidth - gap) / 2;

interface Note {
  width: number;
  height: number;
  at(x: number, y: number): string;
}

function scrap({ pen, paper }: Desk, { type }: Quotation, { x, y, width, height }: Area, tint: string) {
  const bubble =
    `M${x + 24} ${y}h${width - 48}q24 0 24 24v${height - 48}q0 24-24 24H${x + 92}l-34 19l6-19H${x + 24}` +
    `q-24 0-24-24V${y + 24}q0-24 24-24Z`;
  const folded = `M${x} ${y}h${width}v${height - 22}l-22 22H${x}Z`;
  const shape = type === "say" ? bubble : type === "read" ? roundBox(x, y, width, height, 6) : folded;
  const trimming = type === "say"
    ? ""
    : type === "read"
    ? flat(box(x + 1, y + 1, width - 2, 11), paints.red, 0.7) +
      pen.line(`M${x} ${y + 12}h${width}`, { width: 1.2 })
    : pen.line(`M${x + width} ${y + height - 22}h-22v22`, { width: 1.4 }) +
      tape(pen, x + width * pen.dice.between(0.35, 0.65), y - 1, pen.dice.between(-5, 5));
  return shadow(shape, paper) +
    flat(shape, type === "read" ? paints.white : tint) + pen.line(shape, { width: 1.6, roughness: 1.1 }) +
    trimming;
}

function note(
  desk: Desk,
  source: Quotation,
  width: number,
  sizes: number[],
  maxLines: number,
  tint: string,
): Note {
  const { pen, hand, souvenir: { lang } } = desk;
  const inner = width - 2 * padding;
  const text = source.text || source.card || sheetWords[lang].rested;
  const card = source.text && source.card ? hand.passage(source.card, 19, inner) : undefined;
  const body = hand.unbroken(text, sizes.slice(0, 3), inner) ?? hand.fitted(text, sizes, inner, maxLines);
  const author = hand.fitted(source.author.name, [20, 16], width - 90, 1, 1.25);
  const origin = hand.passage(provenance(source, lang), 15, width - 90, 1.35);
  const cardHeight = card ? card.height + 14 : 0;
  const height = cardHeight + body.height + 2 * padding;
  const align = body.lineWidths.length <= 2 && !card ? "center" : "left";

  const at = (x: number, y: number) => {
    const textX = align === "center" ? x + width / 2 : x + padding;
    const below = y + height + 22;
    // A tall note that leant as far as a short one would reach its neighbour.
    const lean = pen.dice.between(-1, 1) * Math.min(1.6, 520 / Math.max(width, height));
    return hand.turned(
      lean,
      x + width / 2,
      y + height / 2,
      [
        scrap(desk, source, { x, y, width, height }, tint),
        card?.at(textX, y + padding, { color: "#a8523d", align }),
        body.at(textX, y + padding + cardHeight, { align }),
        source.gift ? pen.figure(doodles.heart, x + width - 8, y + 20, 36, { tilt: 14 }) : "",
        pen.figure(creature(source.author.id), x + 34, below + 46, 58),
        author.at(x + 74, below),
        origin.at(x + 74, below + author.height, { color: paints.faded }),
      ].join(""),
    );
  };
  return { width, height: height + 24 + author.height + origin.height, at };
}

/** Doodles from the places visited, for the space beside a shorter note. */
function filler({ pen, nextThing }: Desk, x: number, y: number, height: number): string {
  if (height < 64) return "";
  const size = Math.min(height - 8, 124);
  const foot = y + (height + size) / 2;
  const centre = x + halfWidth / 2;
  return flat(oval(centre, foot - 2, 130, 9), paints.wood, 0.2) +
    pen.figure(nextThing(), centre - 52, foot, size, { tilt: -3 }) +
    pen.figure(nextThing(), centre + 66, foot, size * 0.72, { tilt: 4 }) +
    pen.figure(doodles.sparkle, centre + 128, foot - size * 0.66, 24) +
    pen.figure(doodles.star, centre - 134, foot - size * 0.5, 20, { tilt: -12 });
}

/** The first source, large and in the middle. */
export function centrepiece(desk: Desk, top: number): Band {
  const { pen, hand, souvenir } = desk;
  const source = souvenir.sources[0]!;
  const isBrief = hand.passage(source.text || source.card || "", 34, 520).lineWidths.length <= 3;
  const { width, height, at } = isBrief
    ? note(desk, source, 580, [46, 40, 34], 2, paints.white)
    : note(desk, source, fullWidth, [32, 28, 24, 21, 18], 8, paints.white);
  const flanks = isBrief
    ? pen.figure(desk.nextThing(), left + 40, top + height * 0.62, 84, { tilt: -8 }) +
      pen.figure(desk.nextThing(), right - 40, top + height * 0.5, 78, { tilt: 8 })
    : "";
  return { svg: at(middle - width / 2, top) + flanks, bottom: top + height };
}

/** The other sources: two columns of short ones, broken by long ones at full width. */
export function notes(desk: Desk, top: number): Band {
  const shades = desk.pen.dice.shuffle(tints);
  const columns = [{ x: left, y: top }, { x: left + halfWidth + gap, y: top }];
  let svg = "";
  const level = () => {
    const lowest = Math.max(...columns.map(({ y }) => y));
    for (const column of columns) {
      svg += filler(desk, column.x, column.y - 10, lowest - column.y - gap + 10);
      column.y = lowest;
    }
    return lowest;
  };
  desk.souvenir.sources.slice(1).forEach((source, i) => {
    if (desk.hand.passage(source.text, 20, halfWidth - 2 * padding).lineWidths.length > 10) {
      const wide = note(desk, source, fullWidth, [22, 20, 17], 10, shades[i]!);
      const y = level();
      svg += wide.at(left, y);
      for (const column of columns) column.y = y + wide.height + gap;
    } else {
      const narrow = note(desk, source, halfWidth, [28, 24, 22, 20], 4, shades[i]!);
      const column = columns.reduce((a, b) => b.y < a.y ? b : a);
      svg += narrow.at(column.x, column.y);
      column.y += narrow.height + gap;
    }
  });
  const bottom = level() - gap;
  return { svg, bottom };
}
