// Text is drawn as outlines, so its width is known exactly and none of it ever enters the SVG as markup.
import handPath from "@fontsource/lxgw-wenkai/files/lxgw-wenkai-latin-500-normal.woff" with { type: "file" };
import emojiPath from "@fontsource/noto-emoji/files/noto-emoji-emoji-500-normal.woff" with { type: "file" };
import { create, type Font, registerFormat } from "fontkit/core";
import { WOFFFont } from "fontkit/formats/WOFFFont";
import { readFileSync } from "node:fs";

/** One character as a reader sees it, in thousandths of an em, with y upwards. */
export interface Glyph {
  path: string;
  advance: number;
  kind: "letter" | "emoji" | "scribble";
}

registerFormat(WOFFFont);
const hand = create(readFileSync(handPath)) as Font;
const emoji = create(readFileSync(emojiPath)) as Font;

/** For a script that the font lacks: a loop of handwriting, which joins up with the next. */
const scribble: Glyph = {
  path: "M0 90Q130 60 200 300Q290 520 370 290Q430 70 560 150V90Q390 0 315 270Q285 370 255 280Q170 0 0 30Z",
  advance: 560,
  kind: "scribble",
};

const pictorial = /\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f|\u20e3/u;
const unseen = /[\p{Default_Ignorable_Code_Point}\p{Cc}]/gu;

function outline(font: Font, text: string, kind: Glyph["kind"]): Glyph | undefined {
  // Shaping is slow, and a lone character needs none.
  const glyphs = text.length === 1 ? font.glyphsForString(text) : font.layout(text).glyphs;
  if (glyphs.some(({ id }) => id === 0)) return undefined;
  const scale = (kind === "emoji" ? 920 : 1000) / font.unitsPerEm;
  let [path, advance] = ["", 0];
  for (const glyph of glyphs) {
    path += glyph.path.transform(scale, 0, 0, scale, advance, 0).toSVG();
    advance += glyph.advanceWidth * scale;
  }
  return { path, advance, kind };
}

function draw(grapheme: string): Glyph {
  // A tower of accents would run into the line above, and a chain of joined emoji off the sheet.
  const plain = [...grapheme.replace(unseen, "")].slice(0, 3).join("");
  const base = [...plain][0] ?? "";
  const picture = () => {
    const whole = outline(emoji, grapheme.replace(/[\ufe0e\ufe0f\p{Emoji_Modifier}]/gu, "") || base, "emoji");
    return whole && whole.advance < 2500 ? whole : outline(emoji, base, "emoji");
  };
  return (pictorial.test(grapheme) ? picture() : undefined) ??
    outline(hand, plain, "letter") ??
    picture() ??
    outline(hand, base.normalize("NFKC").slice(0, 4), "letter") ??
    scribble;
}

/** Looks each character up once. */
export function glyphCase(): (grapheme: string) => Glyph {
  const drawn = new Map<string, Glyph>();
  return (grapheme) => drawn.getOrInsertComputed(grapheme, draw);
}
