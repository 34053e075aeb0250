import { type Kysely, type Migration, sql } from "kysely";

const AT_ONCE = 1000;

/** Groups decisions into actions, and indexes those for lists. The columns must end as an audit rebuilds them. */
export function activity(): Migration {
  const before = `
    alter table decisions add column follows text;
    alter table decisions add column action_outcome text;
    alter table decisions add column principal text;

    update decisions set principal = (
      select credentials.agent from delegations join credentials on credentials.id = delegations.credential_id
      where delegations.id = decisions.delegation_id and delegations.delegate = decisions.agent
        and delegations.policy_id = decisions.policy_id
    ) where delegation_id is not null;
    update decisions set follows = (
      select id from decisions as opener where opener.id = decisions.escalation_id and opener.redeems is null
    ) where redeems is null and escalation_id <> id;
    update decisions set follows = (
      select coalesce(granted.follows, granted.id) from decisions as granted
      where granted.id = decisions.redeems and granted.action_digest = decisions.action_digest
    ) where redeems is not null;
    update decisions set follows = (
      select coalesce(opener.follows, opener.id) from decisions as opener where opener.id = decisions.escalation_id
    ) where redeems is null and escalation_id <> id and outcome = 'ESCALATE'`;

  const after = `
    create index decisions_by_action on decisions (follows, outcome, position) where follows is not null;
    update decisions set action_outcome = case
      when redeemer is not null then 'ALLOW'
      when exists (
        select 1 from decisions as later where later.follows = decisions.id and later.redeemer is not null
      ) then 'ALLOW'
      else coalesce(
        (
          select outcome from decisions as later
          where later.follows = decisions.id and (later.redeems is not null or later.outcome = 'ALLOW')
          order by position desc limit 1
        ),
        (select 'DENY' from escalations where escalations.id = decisions.id and state = 'denied'),
        outcome
      )
    end where follows is null;

    create index actions_by_policy on decisions (policy_id, at, position) where follows is null;
    create index actions_by_agent on decisions (agent, at, position) where follows is null;
    create index actions_by_principal on decisions (principal, at, position)
      where follows is null and principal is not null;
    create index actions_by_operation on decisions (operation, at, position) where follows is null;
    create index actions_not_allowed on decisions (action_outcome, at, position)
      where follows is null and action_outcome <> 'ALLOW';
    create index standings_by_expiry on standings (policy_id, valid_until, position) where valid_until is not null`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of before.split(";")) await sql.raw(statement).execute(db);
      await followEndedWaits(db);
      for (const statement of after.split(";")) await sql.raw(statement).execute(db);
    },
  };
}

const ENDED_WAITS = ["approvalDenied", "approvalWithdrawn", "approvalExpired", "escalationLapsed", "approverRemoved"];

/** A refusal that ended a wait names its escalation only in its entry's detail. */
async function followEndedWaits(db: Kysely<unknown>): Promise<void> {
  for (let last: number | undefined = -1; last !== undefined; ) {
    const { rows }: { rows: { position: number; detail: string }[] } = await sql<never>`
      select decisions.position, detail from decisions join entries on entries.position = decisions.position
      where decisions.position > ${last} and outcome = 'DENY' and redeems is null
      order by decisions.position limit ${AT_ONCE}`.execute(db);
    for (const { position, detail } of rows) {
      const id = escalationEndedIn(detail);
      if (id === undefined) continue;
      await sql`
        update decisions set follows = (
          select coalesce(opener.follows, opener.id) from decisions as opener where opener.id = ${id}
        ) where position = ${position}`.execute(db);
    }
    last = rows[AT_ONCE - 1]?.position;
  }
}

function escalationEndedIn(detail: string): string | undefined {
  try {
    const { reason, evaluation } = JSON.parse(detail);
    if (!ENDED_WAITS.includes(reason)) return undefined;
    return evaluation.inputs.find(({ name }: { name: string }) => name === "approval").value;
  } catch {
    // A damaged entry is left for the audit to name.
    return undefined;
  }
}
