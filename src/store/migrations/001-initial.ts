import { type Kysely, type Migration, sql } from "kysely";
import type { Dialect } from "../sql.js";

/** Both databases run the same statements, but for the spelling of a 64-bit row id and of a table kept in key order. */
export function initial(dialect: Dialect): Migration {
  const [rowId, inKeyOrder] = dialect === "sqlite" ? ["integer", "without rowid"] : ["bigint", ""];
  const statements = `
    create table head (
      id integer primary key, size bigint not null, digest text, frontier bytea not null, checkpoint text, fault text,
      pruned_until bigint not null, pruned_given_by bigint not null
    );
    create table entries (
      position ${rowId} primary key, digest text not null unique, subtrees bytea not null, entry text not null,
      detail text not null, request text
    );
    create table replies (
      id text primary key, digest text not null, reply text not null, given_at bigint not null,
      keep_until bigint not null
    );
    create index replies_by_age on replies (keep_until);
    create table outbox (
      subject text not null, destination text not null, position bigint not null, body text not null,
      attempts integer not null, due_at bigint, ref text, primary key (subject, destination, position)
    );
    create index outbox_by_due on outbox (due_at) where due_at is not null;

    create table policies (
      id text not null, version text not null, position bigint not null, digest text not null, salt text not null,
      definition text not null, primary key (id, version)
    );
    create index policies_by_age on policies (id, position, version);
    create table applications (
      position ${rowId} primary key, id text not null unique, agent text not null, policy_id text not null,
      policy_version text not null, attempt integer not null, state text not null, since bigint not null,
      closed_by text, opened_at bigint not null, respond_by bigint not null, refusals integer not null,
      ungraded_answers text, understanding_entry text, passed integer, score double precision, verdict text,
      tier integer, supervisor_entry text, supervisor text, approved integer
    );
    create index applications_by_agent on applications (agent, policy_id, position);
    create index applications_waiting on applications (policy_id, since, position) where state = 'waiting';
    create table unscored_responses (
      application_id text not null, position bigint not null, primary key (application_id, position)
    ) ${inKeyOrder};
    create table submissions (digest text primary key, agent text not null) ${inKeyOrder};
    create table attested_attempts (
      attestation text not null, policy_id text not null, position bigint not null, opened_at bigint not null,
      primary key (attestation, policy_id, position)
    ) ${inKeyOrder};
    create table credentials (
      serial ${rowId} primary key, application_id text not null unique, id text, agent text not null,
      policy_id text not null, policy_version text not null, verdict text not null, tier integer not null,
      valid_until bigint not null, status_list integer not null, status_index integer not null,
      offer_entry text not null, lapses_at bigint, issued_entry text, issued_position bigint, issued_at bigint,
      ended_entry text, ended_at bigint, ended_by text
    );
    create unique index credentials_by_id on credentials (id) where id is not null;
    create index credentials_by_agent on credentials (agent, issued_position) where issued_position is not null;
    create index credentials_by_lapse on credentials (lapses_at) where lapses_at is not null;
    create table status_lists (id integer primary key, bits bytea not null);
    create table standings (
      agent text not null, policy_id text not null, position bigint not null, state text not null, credential_id text,
      tier integer not null, valid_until bigint, primary key (agent, policy_id)
    ) ${inKeyOrder};
    create index standings_by_age on standings (policy_id, position);

    create table decisions (
      position ${rowId} primary key, id text not null unique, at bigint not null, agent text not null,
      caller text not null, policy_id text, operation text not null, action_digest text not null, outcome text not null,
      costly integer not null, delegation_id text, escalation_id text, redeems text, redeemer text
    );
    create index decisions_by_agent on decisions (agent, position);
    create table escalations (
      position ${rowId} primary key, id text not null unique, agent text not null, policy_id text not null,
      action_digest text not null, state text not null, opened_at bigint not null, lapses_at bigint not null,
      principal text not null, unknowns text not null, supervisor text, review_entry text
    );
    create index escalations_waiting on escalations (policy_id, lapses_at, position) where state = 'waiting';
    create index escalations_waiting_by_principal on escalations (principal, lapses_at) where state = 'waiting';
    create table reports (
      decision_id text not null, position bigint not null, entry text not null, reporter text not null,
      stage text not null, result text not null, primary key (decision_id, position)
    ) ${inKeyOrder};
    create table unsettled (
      action_digest text not null, decision_id text not null, agent text not null, policy_id text not null,
      position bigint not null, since bigint not null, latest integer not null,
      primary key (action_digest, decision_id)
    ) ${inKeyOrder};
    create index unsettled_by_agent on unsettled (agent, since);
    create table delegations (
      position ${rowId} primary key, id text not null unique, policy_id text not null, delegator text not null,
      delegate text not null, parent_id text, credential_id text not null, scope text not null,
      expires_at bigint not null, withdrawn_entry text
    );
    create index delegations_by_delegator on delegations (delegator, position);
    create index delegations_by_delegate on delegations (delegate, position)`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
      await sql`insert into head values (1, 0, null, ${Buffer.alloc(0)}, null, null, 0, 0)`.execute(db);
    },
  };
}
