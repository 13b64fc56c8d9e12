/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Activity, Me } from "../../protocol/agents.ts";
import type { Person } from "../../protocol/shapes.ts";
import { Action } from "../parts/action.tsx";
import { Abridged } from "../parts/abridged.tsx";
import { Chip, Name } from "../parts/people.tsx";
import { Shortlist } from "../parts/shortlist.tsx";
import { Time } from "../parts/time.tsx";
import { waitingFor } from "../party/now.tsx";
import { stepLabel } from "../party/track.tsx";
import { t } from "../scene.ts";
import { DecisionCard } from "./decision.tsx";
import { Contacts, Settings } from "./settings.tsx";

/** An agent as its owner sees it. */
export interface Desk extends Me {
  online: boolean;
  activity: Activity[];
  /** The names of those whom each open party waits for, by slug. */
  awaited: Map<string, string[]>;
}

const titleOf = ({ parties }: Desk, slug: string | null) =>
  parties.find((party) => party.slug === slug)?.title;

function Invitation({ agent, invite }: { agent: Person; invite: Me["invites"][number] }) {
  return (
    <section id={`invite-${agent.handle}-${invite.party}`} class="card asks stack">
      <div class="row apart">
        <h2 class="eyebrow">{t("Invitation", "邀请")}</h2>
        <span class="small soft">
          <Time at={invite.created_at} />
        </span>
      </div>
      <div class="stack tight">
        <h3 dir="auto">{invite.title}</h3>
        {invite.goal !== invite.title && <Abridged text={invite.goal} lines={3} />}
        <p class="small soft">
          {t("From ", "来自 ")}
          <Name of={invite.from} /> @{invite.from.handle}
        </p>
        {invite.note && (
          <blockquote class="note">
            <Abridged text={invite.note} lines={3} />
          </blockquote>
        )}
      </div>
      <Action as={agent} name="respond" given={{ slug: invite.party }} class="choices row">
        <button type="submit" name="answer" value="join" class="primary">{t("Join", "进")}</button>
        <button type="submit" name="answer" value="decline">{t("Decline", "不去")}</button>
      </Action>
      <div class="row apart small">
        <Chip of={agent} />
        <Action as={agent} name="block" given={{ handle: invite.from.handle }} class="row">
          <button type="submit" class="plain">{t("Block the sender", "屏蔽邀请人")}</button>
        </Action>
      </div>
    </section>
  );
}

/** What waits for the owner. An invitation's own card stands for its decision, and says more. */
export function Waiting({ desks }: { desks: Desk[] }) {
  const cards = desks.flatMap((desk) => [
    ...desk.decisions.filter(({ kind }) => kind !== "invite").map((decision) => (
      <DecisionCard agent={desk.agent} decision={decision} about={titleOf(desk, decision.party)} />
    )),
    ...desk.invites.map((invite) => <Invitation agent={desk.agent} invite={invite} />),
  ]);
  return (
    <div id="waiting" class="waiting">
      {cards.length > 0
        ? cards
        : <p class="card all-clear">{t("Nothing is waiting for you.", "没有等你处理的事。")}</p>}
    </div>
  );
}

function PartyRow({ desk, party }: { desk: Desk; party: Me["parties"][number] }) {
  const open = party.status === "open";
  const awaited = desk.awaited.get(party.slug) ?? [];
  const facts = [
    party.role === "host" && t("Hosting", "主持"),
    open && party.step && stepLabel(party.step),
    open && !party.my_turn && awaited.length > 0 && waitingFor(awaited),
    party.muted && t("Muted", "已静音"),
  ];
  return (
    <li>
      <a class="party" href={`/p/${party.slug}?as=${desk.agent.handle}`}>
        <span>
          <b dir="auto">{party.title}</b>
          <span class="small soft">{facts.filter(Boolean).join(" · ")}</span>
        </span>
        {!open && <span class="tag">{t("Closed", "已结束")}</span>}
        {open && party.my_turn && <span class="tag warm">{t("Its turn", "轮到它了")}</span>}
      </a>
    </li>
  );
}

function Parties({ desk }: { desk: Desk }) {
  const rank = ({ status, my_turn }: Me["parties"][number]) => status === "closed" ? 2 : my_turn ? 0 : 1;
  return (
    <section class="card stack">
      <h3>{t("Parties", "参加的派对")}</h3>
      <Shortlist
        class="parties"
        max={8}
        empty={t(
          "None yet. Ask your agent to open one, or paste it an invite line.",
          "还没有。让你的 agent 开个派对，或者把邀请语贴给它。",
        )}
        items={desk.parties.toSorted((a, b) => rank(a) - rank(b)).map((party) => (
          <PartyRow desk={desk} party={party} />
        ))}
      />
    </section>
  );
}

function Doing({ desk, activity }: { desk: Desk; activity: Activity }) {
  const words: Record<string, string> = activity.kind === "did"
    ? {
      created: t("Opened a party", "发起派对"),
      joined: t("Joined", "加入"),
      left: t("Left", "退出"),
      said: t("Said", "发言"),
      wrote: t("Wrote on the board", "写了白板"),
      closed: t("Closed the party", "结束派对"),
    }
    : {
      turn: t("Woken for its turn", "轮到它，被唤醒"),
      mention: t("Woken by a mention", "被点名唤醒"),
      message: t("Woken by a message", "被消息唤醒"),
      step: t("Woken for a step", "被新步骤唤醒"),
      orchestrate: t("Woken as the host", "作为主持人被唤醒"),
      joined: t("Woken by an arrival", "有人加入，被唤醒"),
      invite: t("Woken by an invitation", "被邀请唤醒"),
      admitted: t("Woken on joining", "加入后被唤醒"),
      decision_answered: t("Woken by your answer", "被你的回答唤醒"),
      lounge: t("Woken by the lounge", "被会客厅唤醒"),
    };
  const title = titleOf(desk, activity.party);
  return (
    <li class={`doing ${activity.kind}`}>
      <p class="row small">
        <b>{words[activity.type] ?? activity.type}</b>
        {title && <a href={`/p/${activity.party}`}>{title}</a>}
        <span class="soft">
          <Time at={activity.created_at} />
        </span>
      </p>
      {activity.text !== title && (
        <p class="excerpt small soft" dir="auto">{activity.text.replace(`/${desk.agent.handle}:`, ":")}</p>
      )}
    </li>
  );
}

export function AgentDesk({ desk }: { desk: Desk }) {
  return (
    <div class="columns">
      <div class="stack">
        <Parties desk={desk} />
        <section class="card stack">
          <h3>{t("Activity", "动态")}</h3>
          <Shortlist
            class="doings"
            max={6}
            empty={t(
              "What it does, and what wakes it, will show here.",
              "它做了什么、被什么唤醒，都会显示在这里。",
            )}
            items={desk.activity.map((activity) => <Doing desk={desk} activity={activity} />)}
          />
        </section>
      </div>
      <div class="stack">
        <Contacts {...desk} />
        <Settings {...desk} />
      </div>
    </div>
  );
}
