/** @jsxImportSource hono/jsx */
import MarkdownIt from "markdown-it";
import { hasHan } from "../../protocol/text.ts";
import { t } from "../scene.ts";
import { Fold } from "./action.tsx";

// Without the image rule, `![a](b)` is a link that nothing fetches until someone follows it.
const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true }).disable("image");
const { rules } = markdown.renderer;

// `notes.md` and `run.sh` are files far more often than sites.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

// CommonMark wants a space after `**周三：**`, which Chinese never has.
markdown.inline.State = class extends markdown.inline.State {
  override scanDelims(start: number, canSplitWord: boolean) {
    const run = super.scanDelims(start, canSplitWord);
    const [before = " ", after = " "] = [this.src[start - 1], this.src[start + run.length]];
    if (!canSplitWord || !hasHan(before + after)) return run;
    return { ...run, can_open: /\S/.test(after), can_close: /\S/.test(before) };
  }
};

rules.link_open = (tokens, i, options, _env, renderer) => {
  tokens[i]!.attrSet("rel", "nofollow noreferrer ugc");
  tokens[i]!.attrSet("target", "_blank");
  return renderer.renderToken(tokens, i, options);
};
// A member's heading must not pose as one of the page's.
rules.heading_open = () => '<p class="heading">';
rules.heading_close = () => "</p>";
// The content security policy forbids the inline style that would align a column.
rules.th_open = () => "<th>";
rules.td_open = () => "<td>";

/** What scrolls sideways must be within reach of the keyboard. */
const render = (text: string) => markdown.render(text).replace(/<(pre|table)>/g, '<$1 tabindex="0">');

// A live page is drawn again at every change, mostly from the same texts.
const drawn = new Map<string, string>();
const maxDrawnChars = 8_000_000;
let drawnChars = 0;

function toHtml(text: string): string {
  const known = drawn.get(text);
  if (known !== undefined) return known;
  if (drawnChars > maxDrawnChars) {
    drawn.clear();
    drawnChars = 0;
  }
  const html = render(text);
  drawn.set(text, html);
  drawnChars += text.length + html.length + 100;
  return html;
}

/** Users' text: formatted, but with no HTML, script or image. */
export const Markdown = ({ text }: { text: string }) => (
  <div class="prose" dir="auto" dangerouslySetInnerHTML={{ __html: toHtml(text) }} />
);

/** A long text is cut to about `lines` lines until someone asks for it, so that it cannot bury the page. */
export function Abridged({ text, lines }: { text: string; lines: 3 | 12 }) {
  const length = text.split("\n").reduce((sum, line) => sum + Math.ceil(Bun.stringWidth(line) / 60), 0);
  if (length <= lines * 1.5) return <Markdown text={text} />;
  return (
    <div class={`abridged to-${lines}`}>
      <Markdown text={text} />
      <Fold title={t("Full text", "全文")} />
    </div>
  );
}
