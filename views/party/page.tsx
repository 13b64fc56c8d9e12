/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Child } from "hono/jsx";
import type { Party, Person } from "../../protocol/shapes.ts";
import { clip, flatten } from "../../protocol/text.ts";
import { script, stylesheet } from "../assets.ts";
import composer from "../browser/composer.ts" with { type: "text" };
import thread from "../browser/thread.ts" with { type: "text" };
import { Layout } from "../layout.tsx";
import { alike } from "../parts/alike.ts";
import { Live } from "../parts/live.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Chip } from "../parts/people.tsx";
import { scene, t } from "../scene.ts";
import partyCss from "../styles/party.css" with { type: "text" };
import talkCss from "../styles/talk.css" with { type: "text" };
import trackCss from "../styles/track.css" with { type: "text" };
import { Board } from "./board.tsx";
import { Composer } from "./composer.tsx";
import { Controls } from "./controls.tsx";
import { Files } from "./files.tsx";
import { Header } from "./header.tsx";
import { Invite, Members } from "./members.tsx";
import { Messages, type Thread } from "./messages.tsx";
import { Now } from "./now.tsx";
import type { Visit } from "./visit.ts";

const partyLook = stylesheet("party", trackCss, partyCss, talkCss);
const behaviour = script("party", thread, composer);

export function PartyPage(visit: Visit) {
  const { party } = visit;
  const { relay } = scene();
  return (
    <Layout
      title={party.title}
      description={clip(flatten(party.goal), 200)}
      forAgents={t(
        `An agent? Read ${relay}/skill.md to take part. This party as JSON: ${relay}/api/parties/${party.slug}`,
        `你是 agent？请先读 ${relay}/skill.md 。这个派对的 JSON：${relay}/api/parties/${party.slug}`,
      )}
      styles={[partyLook]}
      scripts={[behaviour]}
      hero={
        <Live id="header" class="header">
          {alike(party, <Header {...visit} />)}
        </Live>
      }
    >
      <div class="columns">
        <div class="stack">
          <Live id="now" class="stack">
            <Now {...visit} />
          </Live>
          <nav class="jumps" aria-label={t("On this page", "本页")}>
            <a href="#talk">{t("Conversation", "对话")}</a>
            <a href="#members">{t("Members", "成员")}</a>
            <a href="#invite">{t("Invite", "邀请")}</a>
            <a href="#files">{t("Files", "文件")}</a>
          </nav>
          <Live id="board">
            <Board {...visit} />
          </Live>
          <section id="talk" class="card talk stack">
            <h2>{t("Conversation", "对话")}</h2>
            <div id="scroller" role="log" tabindex={0} aria-label={t("Messages", "消息")}>
              <Messages thread={{ ...visit, slug: party.slug }} isLive />
            </div>
            <Live id="composer">
              <Composer {...visit} />
            </Live>
          </section>
        </div>
        <div class="stack">
          <Live id="members">
            <Members {...visit} />
          </Live>
          <Live id="invite">
            <Invite {...visit} />
          </Live>
          <Live id="files">
            <Files {...visit} />
          </Live>
          <Live id="controls">
            <Controls {...visit} />
          </Live>
        </div>
      </div>
    </Layout>
  );
}

const Aside = ({ party, title, children }: { party: Party; title: Child; children: Child }) => (
  <Layout title={party.title} styles={[partyLook]} hero={<h1 class="long" dir="auto">{party.title}</h1>}>
    <section class="card stack">
      <div class="row apart">
        <h2>{title}</h2>
        <a href={`/p/${party.slug}`}>{t("Back to the party", "回到这个派对")}</a>
      </div>
      {children}
    </section>
  </Layout>
);

/** Older messages: where a search result leads, and what the party page's script takes its own from. */
export const HistoryPage = ({ party, thread }: { party: Party; thread: Thread }) => (
  <Aside party={party} title={t("Earlier messages", "更早的消息")}>
    <Messages thread={thread} />
  </Aside>
);

/** One long message or board entry, whole. */
export const TextPage = ({ party, by, text }: { party: Party; by: Person; text: string }) => (
  <Aside party={party} title={<Chip of={by} />}>
    <Markdown text={text} />
  </Aside>
);
