import { type Kysely, type Migration, sql } from "kysely";
import { DAY } from "../../crypto/time.js";
import type { Dialect } from "../sql.js";

/** Adds suspensions, deadlines, several approvers and running totals. The tables must end as an audit rebuilds them. */
export function standingAndHistory(dialect: Dialect): Migration {
  const inKeyOrder = dialect === "sqlite" ? "without rowid" : "";
  const statements = `
    drop table attested_attempts;
    alter table policies add column reexamine_by bigint;
    alter table applications add column renews text;
    alter table credentials add column suspendable integer not null default 0;
    alter table credentials add column reexamine_by bigint;
    alter table credentials add column adverse_at bigint;
    alter table credentials add column adverse_verdict text;
    create index credentials_suspendable on credentials (policy_id, agent) where suspendable = 1;
    create index credentials_by_reexamination on credentials (reexamine_by) where reexamine_by is not null;
    create index credentials_by_adverse_verdict on credentials (adverse_at) where adverse_at is not null;
    create table suspensions (
      policy_id text not null, agent text not null, position bigint not null, primary key (policy_id, agent)
    ) ${inKeyOrder};
    create table suspension_lists (id integer primary key, bits bytea not null);

    alter table decisions add column task_id text;
    alter table decisions add column hold_keys text;
    alter table unsettled rename column action_digest to hold_key;
    alter table unsettled add column report_by bigint;
    alter table escalations add column approvals integer not null default 1;
    create index escalations_by_action on escalations (action_digest, lapses_at);
    create table partial_approvals (
      escalation_id text not null, supervisor text not null, position bigint not null,
      primary key (escalation_id, supervisor)
    ) ${inKeyOrder};
    create table history_terms (
      total text not null, group_key text not null, seq bigint not null, position bigint not null, at bigint not null,
      amount text not null, counting text not null, state text not null, counted text not null, reserved text not null,
      primary key (total, group_key, seq)
    ) ${inKeyOrder};
    create index history_terms_by_time on history_terms (total, group_key, at, seq);
    create index history_terms_by_decision on history_terms (position);

    update escalations set state = 'cancelled' where position in (
      select waiting.position from credentials
      join entries on entries.digest = credentials.ended_entry
      join escalations as waiting on waiting.principal = credentials.agent and waiting.state = 'waiting'
      where credentials.id is not null and waiting.policy_id = credentials.policy_id
        and waiting.position < entries.position
    )`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
      await scheduleAdverseVerdicts(db);
    },
  };
}

/** A verdict that was scored before the upgrade ends the earlier credential too. */
async function scheduleAdverseVerdicts(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ serial: number; verdict: string; entry: string }>`
    select credentials.serial, applications.verdict, entries.entry from applications
    join credentials on credentials.agent = applications.agent and credentials.policy_id = applications.policy_id
    join entries on entries.digest = applications.understanding_entry
    where applications.passed = 1 and applications.verdict <> 'validated'
      and credentials.issued_position < entries.position and credentials.ended_at is null
    order by entries.position`.execute(db);
  for (const { serial, verdict, entry } of rows) {
    await sql`
      update credentials set
        adverse_at = coalesce(adverse_at, ${Date.parse(JSON.parse(entry).at) + DAY}),
        adverse_verdict = case when adverse_verdict = 'blocked' then 'blocked' else ${verdict} end
      where serial = ${serial}`.execute(db);
  }
}
