import { places } from "../../../protocol/lounge/places.ts";
import { creature } from "../drawing/creature.ts";
import { doodles, furnishings } from "../drawing/doodles.ts";
import { flat, oval, type Paint, paints, round } from "../drawing/pen.ts";
import { highlight, left, middle, over, right, steps } from "./paper.ts";
import type { Band, Desk } from "./sheet.ts";
import { sheetWords } from "./words.ts";

function bunting({ pen }: Desk, from: number, to: number, y: number): string {
  const sag = (x: number) => round(y + 104 * (x - from) * (to - x) / (to - from) ** 2);
  const colors = pen.dice.shuffle<Paint>(["red", "yellow", "blue", "green", "pink"]);
  const flags = steps(from + 18, to - 40, 38).map((x, i) => {
    const flag = `M${x} ${sag(x)}L${x + 26} ${sag(x + 26)}L${x + 13} ${sag(x + 13) + 27}Z`;
    return flat(flag, paints[colors[i % colors.length]!]) + pen.line(flag, { width: 1.4, roughness: 0.6 });
  });
  return flags.join("") + pen.line(`M${from} ${y}Q${(from + to) / 2} ${y + 52} ${to} ${y}`, { width: 1.5 });
}

/** The place of the first source, with the visitor in it and everyone whom it quotes. */
export function scene(desk: Desk, top: number): Band {
  const { pen, paper, souvenir: { sources, resident } } = desk;
  const { dice } = pen;
  const { place } = sources[0]!;
  const { landmark, above, things, wall } = furnishings[place];
  const ground = top + 272;
  const flipped = dice.pick([true, false]);
  const side = (x: number) => flipped ? 2 * middle - x : x;

  const wash = (strength: number) => {
    const slip = () => round(dice.between(-14, 14));
    return flat(
      `M${left + 14} ${ground}C${left - 34 + slip()} ${top + 60} ${left + 60} ${top + slip()} ${middle} ${
        top + 4 + slip() / 2
      }` +
        `S${right + 34 + slip()} ${top + 40} ${right - 14} ${ground}Z`,
      over(paper, paints[wall], strength),
    );
  };
  const sky = place === "garden"
    ? pen.figure(doodles.cloud, side(450), top + 110, 96) + pen.figure(doodles.cloud, side(600), top + 84, 62)
    : bunting(desk, Math.min(side(350), side(690)), Math.max(side(350), side(690)), top + 22);
  const tufts = steps(left + 30, right - 40, 62).map((x) => {
    const [at, y] = [round(x + dice.between(-16, 16)), round(ground + dice.between(12, 22))];
    return place === "garden"
      ? `M${at} ${y}l-4-8M${at + 3} ${y}l1-10M${at + 6} ${y}l5-7`
      : `M${at} ${y - 3}h22`;
  });

  const cast = [...new Set([resident.id, ...sources.map(({ author }) => author.id)])];
  const stride = Math.min(142, 350 / cast.length);
  const size = Math.min(156, stride * 1.3);
  const creatures = cast.map((id, i) => {
    const x = side(520 + (i - (cast.length - 1) / 2) * stride);
    return flat(oval(x, ground + 4, size * 0.36, 6), paints.ink, 0.12) +
      pen.figure(creature(id), x, ground + 5, size * (i === 0 ? 1 : 0.93), {
        tilt: dice.between(-4, 4),
        mirror: i % 2 === 1 !== flipped,
      });
  });
  const [big, small] = dice.shuffle(things);

  return {
    bottom: ground + 22,
    svg: [
      wash(0.19),
      wash(0.34),
      sky,
      pen.line(`M${left} ${ground}H${right}`, { roughness: 1.4 }),
      pen.line(tufts.join(""), {
        width: 1.4,
        roughness: 0.5,
        color: place === "garden" ? "#6d9b60" : paints.wood,
      }),
      pen.figure(place === "garden" ? dice.pick([above, doodles.moon]) : above, side(776), top + 136, 100),
      pen.figure(landmark, side(226), ground, 226),
      pen.figure(big!, side(756), ground, 108),
      pen.figure(small!, side(850), ground + 4, 72),
      ...creatures,
      pen.figure(
        cast.length > 1 ? doodles.heart : doodles.sparkle,
        side(cast.length > 1 ? 520 : 616),
        ground - size + 10,
        30,
        { tilt: 10 },
      ),
      pen.figure(doodles.sparkle, side(372), top + 128, 22),
    ].join(""),
  };
}

/** A dotted trail through the places of the visit. */
export function trail({ pen, hand, souvenir: { route, lang } }: Desk, top: number): Band | undefined {
  if (route.length < 2) return undefined;
  const caption = hand.passage(sheetWords[lang].route, 22, 400);
  const stride = Math.min(200, (right - left) / route.length);
  const stops = route.map((place, i) => ({
    place,
    x: round(middle + (i - (route.length - 1) / 2) * stride),
    y: top + 124 + (i % 2) * 16,
  }));
  const svg = stops.map(({ place, x, y }, i) => {
    const next = stops[i + 1];
    const dots = next && pen.line(
      `M${x + 46} ${y - 26}Q${(x + next.x) / 2} ${y + (i % 2 ? -64 : 8)} ${next.x - 46} ${next.y - 28}`,
      { dash: "1 8", width: 3, color: paints.red, roughness: 0.4 },
    );
    return flat(oval(x, y - 34, 43, 41), paints[furnishings[place].wall], 0.3) +
      pen.figure(furnishings[place].landmark, x, y, 68) +
      hand.passage(places[place].name[lang], 18, stride).at(x, y + 8, { align: "center" }) + (dots ?? "");
  });
  return {
    svg: highlight(pen, left - 4, top + 16, caption.lineWidths[0]! + 16, 14, "mint") + caption.at(left, top) +
      svg.join(""),
    bottom: top + 176,
  };
}
