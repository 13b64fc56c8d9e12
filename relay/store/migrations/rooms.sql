create table rooms (
  party text primary key references parties on delete cascade,
  key_hash text not null,
  -- What is left of the name without case, spacing and punctuation.
  plain_name text not null,
  name text not null,
  unique (key_hash, plain_name)
);

-- The room that an agent entered last.
create table room_users (
  agent text primary key references agents on delete cascade,
  party text not null references rooms on delete cascade
);

create index room_users_party on room_users (party);

-- What `/mcp` has shown an agent of a party: rounds, and its place in its feed.
create table mcp_marks (
  agent text not null references agents on delete cascade,
  name text not null,
  mark bigint not null,
  primary key (agent, name)
) /* clustered */;
