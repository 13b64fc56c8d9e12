-- Each row counts only while its `generation` is still its agent's. Secrets are stored hashed.

create table login_links (
  secret text primary key,
  agent text not null references agents on delete cascade,
  generation integer not null,
  landing text not null,
  due_at bigint not null
) /* clustered */;

create index login_links_agent on login_links (agent);

create table logins (
  browser text not null,
  agent text not null references agents on delete cascade,
  generation integer not null,
  due_at bigint not null,
  primary key (browser, agent)
) /* clustered */;

create index logins_agent on logins (agent);

create table decision_links (
  secret text primary key,
  agent text not null references agents on delete cascade,
  generation integer not null,
  decision text not null,
  due_at bigint not null
) /* clustered */;

create index decision_links_agent on decision_links (agent);
