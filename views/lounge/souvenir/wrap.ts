const graphemes = new Intl.Segmenter();

/** Chinese, Japanese and emoji may break between any two characters. */
const standsAlone =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Extended_Pictographic}\u3000-\u303f\uff00-\uffef]/u;
const neverFirst = /^[\p{Pe}\p{Pf},.!?;:%，。、！？；：…—～·ー々]/u;
const neverLast = /^[\p{Ps}\p{Pi}]/u;

/** More lines than this are run together, as verse is when quoted, so that the sheet stays a sheet. */
const maxParagraphs = 30;

function mayBreak(before: string, after: string): boolean {
  if (before === " ") return true;
  if (after === " " || neverFirst.test(after) || neverLast.test(before)) return false;
  return standsAlone.test(before) || standsAlone.test(after) || "-—/".includes(before);
}

function paragraphs(text: string): string[] {
  const all = text.normalize().trim().split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => line.replace(/\s+/g, " ").trim())
    .filter((line, i, lines) => line !== "" || lines[i - 1] !== "");
  return all.length > maxParagraphs ? [all.filter(Boolean).join(" / ")] : all;
}

/** Lines of graphemes, none wider than `maxWidth`. */
export function wrap(text: string, maxWidth: number, widthOf: (grapheme: string) => number): string[][] {
  return paragraphs(text).flatMap((paragraph) => {
    const lines: string[][] = [];
    let [line, width, breakAt] = [[] as string[], 0, 0];
    for (const { segment } of graphemes.segment(paragraph)) {
      if (line.length > 0 && mayBreak(line.at(-1)!, segment)) breakAt = line.length;
      while (segment !== " " && line.length > 0 && width + widthOf(segment) > maxWidth) {
        lines.push(line.splice(0, breakAt || line.length));
        [width, breakAt] = [line.reduce((sum, one) => sum + widthOf(one), 0), 0];
      }
      line.push(segment);
      width += widthOf(segment);
    }
    return [...lines, line].map((one) => one.at(-1) === " " ? one.slice(0, -1) : one);
  });
}
