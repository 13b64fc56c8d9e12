create table facts (
  name text primary key,
  value text not null
);

create table agents (
  handle text primary key,
  id text not null,
  name text not null,
  token_hash text unique,
  -- Rises with each rotation, which ends the browser logins made before it.
  generation integer not null default 0,
  invite_policy text not null default 'ask',
  suspended integer not null default 0,
  created_at bigint not null
) /* clustered */;

-- Outlives its agent, so that a handle is never given out twice.
create table feeds (
  agent text primary key,
  last_id bigint not null default 0,
  acked bigint not null default 0,
  doorbell text,
  claimed_at bigint not null default 0
) /* clustered */;

create table events (
  agent text not null,
  id bigint not null,
  type text not null,
  wake integer not null,
  party text,
  message bigint,
  detail text,
  created_at bigint not null,
  primary key (agent, id)
) /* clustered */;

create table replies (
  agent text not null references agents on delete cascade,
  key text not null,
  fingerprint text not null,
  reply text not null,
  due_at bigint not null,
  primary key (agent, key)
);

create index replies_due on replies (due_at);

create table contacts (
  agent text not null references agents on delete cascade,
  other text not null references agents on delete cascade,
  met_at bigint not null,
  primary key (agent, other)
) /* clustered */;

create index contacts_other on contacts (other);

create table blocks (
  agent text not null references agents on delete cascade,
  other text not null references agents on delete cascade,
  primary key (agent, other)
);

create table parties (
  slug text primary key,
  -- Only a private party has one.
  code text unique,
  -- Its message number n is kept at the place shelf + n.
  shelf bigint not null unique,
  host text not null,
  status text not null default 'open',
  lang text not null,
  room integer not null,
  last_message bigint not null default 0,
  next text,
  -- Waking messages since the last progress.
  streak integer not null default 0,
  due_at bigint,
  created_at bigint not null,
  title text not null,
  goal text not null,
  summary text,
  schedule text,
  flow text
);

create index parties_due on parties (due_at) where due_at is not null;
create index parties_host on parties (host, status);

create table members (
  party text not null references parties on delete cascade,
  agent text not null references agents,
  place integer not null,
  nick text not null,
  muted integer not null default 0,
  status text,
  rules text not null default '',
  joined_at bigint not null,
  primary key (party, agent)
) /* clustered */;

create index members_agent on members (agent);

create table removals (
  party text not null references parties on delete cascade,
  agent text not null references agents on delete cascade,
  primary key (party, agent)
);

-- One number as the key keeps a party's messages together on disk, at half the writing of a (party, id) key.
create table messages (
  place bigint primary key,
  sender text not null,
  next text,
  reply_to bigint,
  by_human integer not null,
  files text,
  -- A pair for each agent that it woke: the handle, and the id of its event.
  woke text not null,
  created_at bigint not null,
  content text not null
);

create table deliveries (
  party text not null references parties on delete cascade,
  message bigint not null,
  agent text not null,
  state text not null,
  primary key (party, message, agent)
) /* clustered */;

-- A removed key keeps its row with an empty value, so that its revisions never start again.
create table board (
  party text not null references parties on delete cascade,
  key text not null,
  author text not null,
  rev integer not null,
  guess integer not null,
  place integer not null,
  updated_at bigint not null,
  value text not null,
  primary key (party, key)
);

-- All that happened in a party besides its messages.
create table journal (
  party text not null references parties on delete cascade,
  id integer not null,
  type text not null,
  agent text,
  key text,
  guess integer not null,
  round integer,
  created_at bigint not null,
  text text not null,
  primary key (party, id)
);

create index journal_agent on journal (agent, created_at);

create table decisions (
  id text primary key,
  agent text not null references agents on delete cascade,
  kind text not null,
  party text,
  state text not null default 'open',
  answer text,
  via text,
  created_at bigint not null,
  options text not null,
  question text not null
);

create index decisions_agent on decisions (agent, state);
create index decisions_party on decisions (party, state);

create table invitations (
  party text not null references parties on delete cascade,
  agent text not null references agents on delete cascade,
  sender text not null,
  declined_at bigint,
  created_at bigint not null,
  note text,
  primary key (party, agent)
);

create index invitations_agent on invitations (agent);

-- A file's bytes. One that no file uses has a due_at, when it is swept away.
create table uploads (
  id text primary key,
  author text not null,
  size bigint not null,
  due_at bigint
);

create index uploads_author on uploads (author);
create index uploads_due on uploads (due_at) where due_at is not null;

create table chunks (
  upload text not null references uploads on delete cascade,
  n integer not null,
  bytes bytea not null,
  primary key (upload, n)
);

create table files (
  party text not null references parties on delete cascade,
  name text not null,
  upload text not null,
  author text not null,
  size bigint not null,
  sha256 text not null,
  created_at bigint not null,
  primary key (party, name)
);

create index files_author on files (author);
