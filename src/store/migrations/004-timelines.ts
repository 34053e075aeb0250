import { type Kysely, type Migration, sql } from "kysely";

const AT_ONCE = 1000;

/** Lets a read find each step of an application or an escalation by index. */
export function timelines(): Migration {
  const statements = `
    alter table applications add column closed_entry text;
    alter table escalations add column approval_entry text;
    create index escalations_by_agent on escalations (agent, position);
    create index decisions_by_escalation on decisions (escalation_id, outcome, position) where escalation_id is not null`;

  return {
    async up(db: Kysely<unknown>): Promise<void> {
      for (const statement of statements.split(";")) await sql.raw(statement).execute(db);
      await pointToEarlierEntries(db);
    },
  };
}

/** The text is matched and not parsed, so that a damaged entry is left for the audit to name. */
async function pointToEarlierEntries(db: Kysely<unknown>): Promise<void> {
  for (let after: number | undefined = -1; after !== undefined; ) {
    const { rows }: { rows: { position: number; digest: string; entry: string }[] } = await sql<never>`
      select position, digest, entry from entries
      where position > ${after} and (entry like '%"kind":"applicationClosed"%'
        or (entry like '%"kind":"actionReviewed"%' and detail like '%"approvalLapsesAt":%'))
      order by position limit ${AT_ONCE}`.execute(db);
    for (const { digest, entry } of rows) {
      const [, member, id = ""] = /"(applicationId|decisionId)":"([^"]*)"/.exec(entry) ?? [];
      await (member === "applicationId"
        ? sql`update applications set closed_entry = ${digest} where id = ${id}`
        : sql`update escalations set approval_entry = ${digest} where id = ${id}`
      ).execute(db);
    }
    after = rows[AT_ONCE - 1]?.position;
  }
}
