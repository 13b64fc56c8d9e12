import type { Dice } from "../drawing/dice.ts";
import { paints, round } from "../drawing/pen.ts";
import { type Glyph, glyphCase } from "./glyphs.ts";
import { wrap } from "./wrap.ts";

export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Style {
  color?: string;
  align?: "left" | "center" | "right";
  bold?: boolean;
}

interface Line extends Area, Style {
  text: string;
  /** No hand keeps quite to the line. */
  letters: { glyph: Glyph; lift: number }[];
}

/** How far a line's ink can lie from its top: the largest letters, on a note that leans. */
const reach = 90;

/** Wrapped text that knows its size, and has not been given a place yet. */
export interface Passage {
  size: number;
  leading: number;
  height: number;
  lineWidths: number[];
  /** `x` is the left edge, the middle or the right edge, as `align` says; `y` is the top. */
  at(x: number, y: number, style?: Style): string;
}

/** The handwriting of one sheet. */
export class Lettering {
  /** Every line written, and where. */
  readonly written: Line[] = [];
  readonly #glyph = glyphCase();

  constructor(private readonly dice: Dice) {}

  passage(text: string, size: number, maxWidth: number, spacing = 1.5): Passage {
    const widthOf = (grapheme: string) => this.#glyph(grapheme).advance * size / 1000;
    const lines = wrap(text, maxWidth, widthOf);
    const lineWidths = lines.map((line) => line.reduce((sum, one) => sum + widthOf(one), 0));
    const leading = size * spacing;
    const at: Passage["at"] = (x, y, style = {}) =>
      lines.map((line, i) => {
        const width = lineWidths[i]!;
        const left = x - width * { left: 0, center: 0.5, right: 1 }[style.align ?? "left"];
        const top = y + i * leading + (leading - size) / 2;
        return this.#write(line, { x: left, y: top, width, height: size }, style);
      }).join("");
    return { size, leading, height: lines.length * leading, lineWidths, at };
  }

  /** At the largest of `sizes` that takes no more than `maxLines`, or else at the smallest. */
  fitted(text: string, sizes: number[], maxWidth: number, maxLines: number, spacing?: number): Passage {
    const fitting = sizes.values().map((size) => this.passage(text, size, maxWidth, spacing));
    return fitting.find(({ lineWidths, size }) => lineWidths.length <= maxLines || size === sizes.at(-1))!;
  }

  /** At the largest of `sizes` that keeps the writer's own lines whole, if any does. */
  unbroken(text: string, sizes: number[], maxWidth: number, spacing?: number): Passage | undefined {
    const widest = Math.max(...this.passage(text, 1, Infinity).lineWidths);
    const size = sizes.find((one) => widest * one < maxWidth);
    return size ? this.passage(text, size, maxWidth, spacing) : undefined;
  }

  /** On one line if it can be, and otherwise on lines of about one length. */
  headline(text: string, sizes: number[], maxWidth: number): Passage {
    const spacing = 1.28;
    const single = this.unbroken(text, sizes.slice(0, 3), maxWidth, spacing);
    if (single) return single;
    const { size, lineWidths } = this.fitted(text, sizes, maxWidth, 2);
    const even = lineWidths.reduce((sum, width) => sum + width) / lineWidths.length;
    return [1.05, 1.15, 1.3, Infinity].values()
      .map((slack) => this.passage(text, size, Math.min(maxWidth, even * slack), spacing))
      .find((passage) => passage.lineWidths.length <= lineWidths.length)!;
  }

  /**
   * Passages leave only a mark in the SVG for each line. This puts the lines between two heights at their marks,
   * so that a strip of a long sheet carries no more text than it shows.
   */
  ink(svg: string, top: number, bottom: number): string {
    const ids = new Map<Glyph, number>();
    const inked = svg.replace(/<!--(\d+)-->/g, (_, i: string) => {
      const line = this.written[Number(i)]!;
      return line.y > top - reach && line.y < bottom + reach ? draw(line, ids) : "";
    });
    return `<defs>${
      [...ids].map(([{ path }, id]) => `<path id="g${id}" d="${path}"/>`).join("")
    }</defs>${inked}`;
  }

  #write(line: string[], area: Area, style: Style): string {
    const letters = line.map((grapheme) => ({
      glyph: this.#glyph(grapheme),
      lift: Math.round(this.dice.between(-14, 14)),
    }));
    return `<!--${this.written.push({ ...area, ...style, text: line.join(""), letters }) - 1}-->`;
  }
}

function draw({ x, y, height, letters, color = paints.ink, bold }: Line, ids: Map<Glyph, number>): string {
  let advance = 0;
  const uses = letters.map(({ glyph, lift }) => {
    const place = `x="${Math.round(advance)}" y="${lift}"`;
    advance += glyph.advance;
    if (glyph.path === "") return "";
    const tint = glyph.kind === "emoji" ? ' fill="#c2563d" stroke="none"' : "";
    return `<use href="#g${ids.getOrInsert(glyph, ids.size)}" ${place}${tint}/>`;
  });
  const scale = height / 1000;
  return `<g transform="translate(${round(x)} ${round(y + height * 0.86)}) scale(${scale} ${-scale})" ` +
    `fill="${color}"${bold ? ` stroke="${color}" stroke-width="22"` : ""}>${uses.join("")}</g>`;
}
