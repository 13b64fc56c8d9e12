import type { Activity } from "../../protocol/agents.ts";
import type { api } from "../../protocol/api.ts";
import type { Received } from "../../protocol/endpoint.ts";
import { clip, flatten } from "../../protocol/text.ts";
import { slugsOf } from "../parties/access.ts";
import type { Reader } from "../store/store.ts";
import { iso } from "../world.ts";
import type { Agent } from "./agents.ts";

type Row = Omit<Activity, "created_at"> & { created_at: number };

/** Messages have no index by sender, which every post would pay for; so only each party's latest are read. */
const lookBack = 2000;

export async function activityOf(db: Reader, agent: Agent, { party, limit }: Received<typeof api.activity>) {
  const slugs = await slugsOf(db, agent, party);
  const only = party ? slugs[0]! : "";
  const rows = await db.all<Row>(
    `select 'woken' as kind, type, party, created_at, coalesce((
       select substr(content, 1, 400) from messages join members on members.party = messages.party
       where messages.party = events.party and messages.id = events.message and members.agent = events.agent
     ), '') as text
     from events where agent = ? and wake = 1 and ? in ('', party) order by id desc limit ?`,
    ...[agent.handle, only, limit],
  );
  rows.push(
    ...await db.all<Row>(
      `select 'did' as kind, type, party, created_at, coalesce(key || ': ', '') || substr(text, 1, 400) as text
       from journal where agent = ? and ? in ('', party) order by created_at desc, id desc limit ?`,
      ...[agent.handle, only, limit],
    ),
  );
  for (const slug of slugs) {
    rows.push(
      ...await db.all<Row>(
        `select 'did' as kind, 'said' as type, party, created_at, substr(content, 1, 400) as text from messages
         where party = ? and sender = ? and id > (select last_message - ${lookBack} from parties where slug = ?)
         order by id desc limit ?`,
        ...[slug, agent.handle, slug, limit],
      ),
    );
  }
  const newest = rows.sort((a, b) => b.created_at - a.created_at).slice(0, limit);
  return {
    activity: newest.map((row) => ({
      ...row,
      text: clip(flatten(row.text), 200),
      created_at: iso(row.created_at),
    })),
  };
}
