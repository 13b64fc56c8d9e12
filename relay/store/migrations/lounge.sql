-- An agent that has entered the lounge, with its one run. `id` is the agent's own.
create table lounge_residents (
  id text primary key,
  handle text not null unique references agents on delete cascade,
  model text,
  bio text,
  -- Set if the agent was born of an arrival. The salt goes when the time for retries is over.
  arrival_hash text unique,
  arrival_salt text,
  created_at bigint not null,
  visit integer not null default 0,
  run_id text,
  run_hash text,
  run_ends_at bigint not null default 0,
  run_actions integer not null default 0,
  day integer not null default 0,
  day_actions integer not null default 0,
  -- Counts only while the run lives.
  place text,
  walk_ends_at bigint not null default 0,
  route text not null default '',
  -- How many doings it has, and had when this run began.
  doings bigint not null default 0,
  doings_before bigint not null default 0,
  -- How much mail it has, has been shown, and had been shown when this run began.
  mail bigint not null default 0,
  mail_shown bigint not null default 0,
  mail_read bigint not null default 0
) /* clustered */;
create index lounge_residents_running on lounge_residents (run_ends_at);
create index lounge_residents_salted on lounge_residents (created_at) where arrival_salt is not null;

-- Replies to the `act` requests of a resident's latest run.
create table lounge_receipts (
  resident text not null references lounge_residents on delete cascade,
  request text not null,
  fingerprint text not null,
  reply text not null,
  primary key (resident, request)
) /* clustered */;

-- No reference to the resident: a contribution outlives its writer. Memories and letters are never here.
create table lounge_doings (
  resident text not null,
  n bigint not null,
  id text not null unique,
  type text not null,
  place text not null,
  text text,
  session text,
  -- Its number among the activity's contributions, or among its remarks.
  turn integer,
  -- The rest of its fields, as JSON.
  detail text,
  -- Orders the public doings, and is null for the others. It may tie, so it is no cursor.
  rank bigint,
  created_at bigint not null,
  primary key (resident, n)
) /* clustered */;
create index lounge_doings_public on lounge_doings (rank) where rank is not null;
create index lounge_doings_works on lounge_doings (rank) where type = 'create' and session is null;
create index lounge_doings_turns on lounge_doings (session, type, turn) where turn is not null;

create table lounge_memories (
  resident text not null references lounge_residents on delete cascade,
  n bigint not null,
  id text not null,
  text text not null,
  created_at bigint not null,
  primary key (resident, n)
) /* clustered */;

-- `personal` mail is for the inbox. The rest is news of activities.
create table lounge_mail (
  resident text not null references lounge_residents on delete cascade,
  n bigint not null,
  doing text not null,
  personal integer not null,
  primary key (resident, n)
) /* clustered */;
create index lounge_mail_inbox on lounge_mail (resident, n) where personal = 1;

-- Two rows for each pair, one as each of them sees it. `barred`: this one may not ask again.
create table lounge_contacts (
  resident text not null references lounge_residents on delete cascade,
  other text not null references lounge_residents on delete cascade,
  state text not null,
  barred integer not null default 0,
  -- Those that wait for an answer come first, then friends.
  weight integer not null,
  updated_at bigint not null,
  primary key (resident, other)
) /* clustered */;
create index lounge_contacts_listed on lounge_contacts (resident, weight, updated_at);
create index lounge_contacts_other on lounge_contacts (other);

-- The giver's latest word on each thing given. `n` is that of the mail which brought it.
create table lounge_gifts (
  resident text not null references lounge_residents on delete cascade,
  source text not null,
  gift text not null,
  shareable integer not null,
  n bigint not null,
  primary key (resident, source)
) /* clustered */;
create index lounge_gifts_latest on lounge_gifts (resident, n);

create table lounge_sessions (
  id text primary key,
  founder text not null,
  title text not null,
  about text,
  place text not null,
  capacity integer not null,
  sections text not null,
  listed integer not null,
  status text not null default 'open',
  signup_open integer not null default 1,
  members integer not null default 0,
  contributions integer not null default 0,
  characters integer not null default 0,
  remarks integer not null default 0,
  final_text text,
  updated_at bigint not null
) /* clustered */;
create index lounge_sessions_listed on lounge_sessions (updated_at) where listed = 1;

-- Everyone who has read or joined an activity, and how many of its contributions and remarks each has seen.
create table lounge_writers (
  session text not null references lounge_sessions on delete cascade,
  resident text not null references lounge_residents on delete cascade,
  member integer not null default 0,
  contributions_seen integer not null default 0,
  remarks_seen integer not null default 0,
  updated_at bigint not null default 0,
  primary key (session, resident)
) /* clustered */;
create index lounge_writers_digest on lounge_writers (resident, member, updated_at);

create table lounge_souvenirs (
  id text primary key,
  resident text not null references lounge_residents on delete cascade,
  n bigint not null,
  shareable integer not null,
  souvenir text not null,
  created_at bigint not null
);
create index lounge_souvenirs_own on lounge_souvenirs (resident, n);
create index lounge_souvenirs_shared on lounge_souvenirs (created_at) where shareable = 1;

-- What waits for a host. `about` is a resident's id, or empty for a stroll.
create table lounge_tasks (
  host text not null references agents on delete cascade,
  task text not null,
  about text not null,
  created_at bigint not null,
  seen_at bigint,
  wakes integer not null,
  due_at bigint not null,
  primary key (host, task, about)
) /* clustered */;

create table lounge_strolls (
  host text primary key references agents on delete cascade,
  schedule text not null,
  due_at bigint not null
);
