// A souvenir as one sheet of notepaper: bands laid top to bottom, each as tall as its words need.
import type { Souvenir } from "../../../protocol/lounge/shapes.ts";
import { creature } from "../drawing/creature.ts";
import { doodles, furnishings } from "../drawing/doodles.ts";
import { box, type Figure, flat, oval, type Paint, paints, Pen } from "../drawing/pen.ts";
import { Lettering } from "./lettering.ts";
import { centrepiece, notes } from "./notes.ts";
import { desks, highlight, left, middle, page, papers, right, shadow, steps, tape } from "./paper.ts";
import { scene, trail } from "./scene.ts";
import { sheetWords } from "./words.ts";

/** What each band is drawn with. */
export interface Desk {
  souvenir: Souvenir;
  pen: Pen;
  hand: Lettering;
  /** The colour of the page. */
  paper: string;
  /** Another doodle from the places visited. */
  nextThing(): Figure;
}

export interface Band {
  svg: string;
  bottom: number;
}

/** Tape and doodles may stick out of their band by this much. */
const overhang = 60;

function stamp({ pen, hand, souvenir, nextThing }: Desk, x: number, y: number): string {
  const teeth = (dx: number, dy: number, count: number) =>
    `l${dx * 4} ${dy * 4}a4 4 0 0 0 ${dx * 8} ${dy * 8}`.repeat(count) + `l${dx * 4} ${dy * 4}`;
  const edge = `M${x} ${y}${teeth(1, 0, 9)}${teeth(0, 1, 11)}${teeth(-1, 0, 9)}${teeth(0, -1, 11)}Z`;
  const waves = [0, 11, 22].map((down) => `M${x - 52} ${y + 40 + down}q10-8 20 0t20 0t20 0`).join("");
  return hand.turned(
    pen.dice.between(2, 7),
    x + 56,
    y + 68,
    [
      `<path d="${edge}" fill="#fff" stroke="${paints.faded}" stroke-width="1"/>`,
      flat(box(x + 12, y + 12, 88, 92), paints[furnishings[souvenir.route.at(-1)!].wall], 0.45),
      pen.figure(nextThing(), x + 56, y + 94, 72),
      hand.passage(souvenir.createdAt.slice(0, 10).replaceAll("-", "."), 15, 100)
        .at(x + 56, y + 106, { align: "center", color: paints.faded }),
      pen.line(waves, { color: paints.red, width: 1.5, roughness: 0.5 }),
    ].join(""),
  );
}

function heading(desk: Desk, top: number): Band {
  const { pen, hand, souvenir: { title, kind, lang, resident, visit } } = desk;
  const words = sheetWords[lang];
  const width = 620;
  const kicker = hand.passage(words.heading(words.kinds[kind === "none" ? "sketch" : kind]), 20, width);
  const name = hand.headline(title, [60, 54, 48, 42, 36], width);
  const byline = hand.passage(words.visit(resident.name, visit), 21, width);
  const titleTop = top + kicker.height + 4;
  const marker = pen.dice.pick<Paint>(["yellow", "pink", "mint"]);
  const marks = name.lineWidths.map((lineWidth, i) =>
    highlight(pen, left - 4, titleTop + (i + 0.58) * name.leading, lineWidth + 16, name.size * 0.4, marker)
  );
  return {
    svg: kicker.at(left, top, { color: "#a8523d" }) + marks.join("") +
      name.at(left, titleTop, { bold: true }) +
      byline.at(left, titleTop + name.height + 8, { color: paints.faded }) +
      stamp(desk, right - 112, top + 2),
    bottom: Math.max(top + 146, titleTop + name.height + 8 + byline.height),
  };
}

function letter({ pen, hand, paper, souvenir }: Desk, top: number): Band | undefined {
  if (!souvenir.letter) return undefined;
  const [from, to] = [left + 44, right - 44];
  const caption = hand.passage(sheetWords[souvenir.lang].letter, 22, 400);
  const body = hand.fitted(souvenir.letter, [26, 24, 22, 19], to - from, 12, 1.65);
  const signature = hand.passage(`— ${souvenir.resident.name}`, 22, to - from - 90);
  const bodyTop = top + 84;
  const signedAt = bodyTop + body.height + 26;
  const bottom = signedAt + signature.height + 44;
  const leaf = box(left, top, right - left, bottom - top);
  const airmail = steps(left + 12, right - 30, 36).map((x, i) =>
    flat(
      `M${x + 8} ${top}h20l-8 10h-20ZM${x + 8} ${bottom - 10}h20l-8 10h-20Z`,
      i % 2 ? paints.blue : paints.red,
    )
  );
  const rules = body.lineWidths.map((_, i) => box(from, bodyTop + (i + 0.92) * body.leading, to - from, 1));
  return {
    bottom,
    svg: [
      shadow(leaf, paper),
      flat(leaf, paints.white),
      ...airmail,
      flat(rules.join(""), paints.blue, 0.5),
      pen.line(leaf, { width: 1.5 }),
      tape(pen, right - 14, top + 10, 42, 84),
      pen.figure(doodles.envelope, from + 20, top + 62, 44, { tilt: -8 }),
      caption.at(from + 52, top + 32, { color: "#a8523d" }),
      body.at(from, bodyTop, { color: "#2f4468" }),
      signature.at(to - 76, signedAt, { align: "right", color: "#2f4468" }),
      pen.figure(creature(souvenir.resident.id), to - 30, signedAt + 46, 66, { tilt: 5 }),
    ].join(""),
  };
}

function nextTime({ pen, hand, souvenir: { next, lang } }: Desk, top: number): Band | undefined {
  if (!next) return undefined;
  const caption = hand.passage(sheetWords[lang].next, 22, 400);
  const plan = hand.fitted(next, [24, 20], right - left - 160, 3);
  return {
    svg: highlight(pen, left - 4, top + 16, caption.lineWidths[0]! + 16, 14, "yellow") +
      caption.at(left, top) +
      pen.line(box(left + 4, top + 50, 20, 20), { width: 1.8 }) + plan.at(left + 40, top + 42) +
      pen.figure(doodles.plane, right - 50, top + 80, 88),
    bottom: top + 42 + plan.height,
  };
}

function foot({ pen, hand, souvenir }: Desk, top: number): Band {
  const line = hand.passage(sheetWords[souvenir.lang].foot, 15, right - left);
  return {
    svg:
      pen.line(`M${middle - 150} ${top}h120M${middle + 30} ${top}h120`, { width: 1.2, color: paints.faded }) +
      pen.figure(doodles.star, middle, top + 11, 22) +
      flat(oval(middle - 160, top, 2) + oval(middle + 160, top, 2), paints.faded) +
      line.at(middle, top + 18, { align: "center", color: paints.faded }),
    bottom: top + 18 + line.height,
  };
}

/**
 * `strip` gives the inside of an `<svg>` for a part of it, on which `hand` then writes. It shows all that it is
 * given: for a public picture, pass a souvenir without its `letter` and `next`.
 */
export function sheet(souvenir: Souvenir) {
  const pen = new Pen(souvenir.id);
  const hand = new Lettering(pen.dice);
  const elsewhere = souvenir.route.filter((place) => place !== souvenir.sources[0]!.place);
  const nearby = (elsewhere.length > 0 ? elsewhere : souvenir.route).flatMap((place) =>
    furnishings[place].things
  );
  const things = [...pen.dice.shuffle([...new Set(nearby)]), doodles.cup, doodles.moon, doodles.flowers];
  let used = 0;
  // A pen of its own, so that the copy without the letter is on the same paper.
  const stationer = new Pen(`${souvenir.id} paper`);
  const [background, paper] = [stationer.dice.pick(desks), stationer.dice.pick(papers)];
  const desk: Desk = { souvenir, pen, hand, paper, nextThing: () => things[used++ % things.length]! };

  const drawn: (Band & { top: number })[] = [];
  let y = 0;
  const bands = [[heading, 96], [scene, 18], [centrepiece, 26], [notes, 40], [trail, 30], [letter, 34], [
    nextTime,
    36,
  ], [foot, 48]] as const;
  for (const [draw, spaceAbove] of bands) {
    const band = draw(desk, y + spaceAbove);
    if (!band) continue;
    drawn.push({ ...band, top: y });
    y = band.bottom;
  }
  const height = Math.ceil(y + 70);
  const ground = page(stationer, height, background, paper);
  return {
    background,
    height,
    hand,
    strip(top: number, bottom: number): string {
      const seen = drawn.filter((band) => band.top - overhang < bottom && band.bottom + overhang > top);
      return ground(top, bottom) + seen.map(({ svg }) => svg).join("");
    },
  };
}
