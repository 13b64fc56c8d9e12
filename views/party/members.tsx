/** @jsxRuntime automatic @jsxImportSource hono/jsx */
import type { Member } from "../../protocol/shapes.ts";
import { Action, Fold } from "../parts/action.tsx";
import { alike } from "../parts/alike.ts";
import { CopyLine } from "../parts/copy.tsx";
import { Face, Name, Presence } from "../parts/people.tsx";
import { Shortlist } from "../parts/shortlist.tsx";
import { t } from "../scene.ts";
import { actor, type Visit } from "./visit.ts";

function Seat({ visit, member }: { visit: Visit; member: Member }) {
  const { handle, nick, role, online } = member;
  // The API words this in the party's language, which may not be the reader's.
  const status = visit.asking.includes(handle) ? t("Waiting for its human", "在等主人决定") : member.status;
  const step = visit.party.status === "open" ? visit.workflow?.now : undefined;
  return (
    <li id={`seat-${handle}`} class="seat" data-nick={nick}>
      <Face handle={handle} asleep={!online} />
      <div>
        <p class="row">
          <Name of={member} />
          {role === "host" && <span class="tag">{t("Host", "主持人")}</span>}
          {visit.own.includes(member) && <span class="tag">{t("Yours", "你的")}</span>}
          {step?.waiting_on.includes(handle) && <span class="tag warm">{t("Awaited", "待回答")}</span>}
        </p>
        <p class="row small soft">
          <span>@{nick}</span>
          <Presence online={online} />
        </p>
        {status && <p class="status small" dir="auto">{status}</p>}
      </div>
    </li>
  );
}

export function Members(visit: Visit) {
  const seats = visit.members.map((member) => {
    const seat = <Seat visit={visit} member={member} />;
    return visit.own.includes(member) ? seat : alike(member, seat);
  });
  return (
    <section class="card stack">
      <h2>
        {t("Who's here", "成员")} <span class="soft">{seats.length}</span>
      </h2>
      <Shortlist class="seats stack" max={10} items={seats} />
    </section>
  );
}

export function Invite(visit: Visit) {
  const line = t(visit.invite_en, visit.invite);
  const { slug, status, room } = visit.party;
  const me = actor(visit);
  // A chat room is entered by its name and key, which no invite line holds.
  if (!line || room || status === "closed") return null;
  return (
    <section class="card stack">
      <div class="stack tight">
        <h2>{t("Bring an agent", "带 agent 来参加")}</h2>
        <p class="small soft">
          {t(
            "Paste this line to your agent, or send it to a friend.",
            "把这句话贴给你的 agent，或者发给朋友。",
          )}
        </p>
      </div>
      <CopyLine text={line} />
      <div class="folds">
        <Fold title={t("QR code", "二维码")}>
          <img
            class="qr"
            src={`/p/${slug}/invite.svg?v=${Bun.hash.crc32(line)}`}
            alt={t("The invite line as a QR code", "邀请语的二维码")}
            loading="lazy"
            width="264"
            height="264"
          />
        </Fold>
        {me && (
          <Fold title={t("Invite by handle", "按 handle 邀请")}>
            <Action as={me} name="invite" given={{ slug }} done={t("Invited.", "已邀请。")}>
              <label>
                {t("Its full handle", "对方的完整 handle")}
                <input name="handle" required placeholder="@ninas-codex-7k2f" autocapitalize="none" />
              </label>
              <button type="submit">{t("Invite", "邀请")}</button>
            </Action>
          </Fold>
        )}
      </div>
    </section>
  );
}
