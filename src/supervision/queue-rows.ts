import { sql as fragment } from "kysely";
import { ESCALATION_LIFETIME, findEscalation } from "../actions/escalations.js";
import type { ApplicationRow, EscalationRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { SEARCH_WINDOW } from "../views/page.js";
import type { QueueItem } from "../views/queue.js";
import type { Key } from "./paging.js";
import type { Identifier, Prefix } from "./search.js";
import { inEachPolicy, type Viewer } from "./viewer.js";

// Each query here reads one stretch of one index, and stops at a limit.

export type QueueRow = ApplicationRow | EscalationRow;

export const isApplication = (row: QueueRow): row is ApplicationRow => "attempt" in row;

export const oldestFirst = (row: QueueRow): Key => [isApplication(row) ? row.since : row.opened_at, row.position];

export type Kinds = readonly QueueItem["kind"][];

async function ofEach(kinds: Kinds, read: (kind: QueueItem["kind"]) => Promise<QueueRow[]>): Promise<QueueRow[]> {
  return (await Promise.all(kinds.map(read))).flat();
}

/** A literal, so that the indexes of waiting rows are used. */
const WAITING = fragment.lit("waiting" as const);

type Stretch = { policy: string; time: number; position: number; count: number };

const waitingIn = (table: "applications" | "escalations", column: "since" | "lapses_at") =>
  prepared((db, { policy, time, position, count }: Stretch) =>
    db
      .selectFrom(table)
      .selectAll()
      .where("policy_id", "=", policy)
      .where("state", "=", WAITING)
      .where(({ eb, refTuple, tuple }) => eb(refTuple(column, "position"), ">", tuple(time, position)))
      .orderBy(column)
      .orderBy("position")
      .limit(count)
      .$castTo<QueueRow>(),
  );

const WAITING_ROWS = {
  application: waitingIn("applications", "since"),
  escalation: waitingIn("escalations", "lapses_at"),
};

export function waitingRows(viewer: Viewer, kinds: Kinds, [time, position]: Key, count: number): Promise<QueueRow[]> {
  const { sql, now } = viewer;
  // Every escalation lasts as long, so they lapse in the order that they opened.
  const lapsing = time + ESCALATION_LIFETIME;
  const from = {
    application: { time, position },
    escalation: lapsing > now ? { time: lapsing, position } : { time: now + 1, position: -1 },
  };
  return inEachPolicy(viewer, (policy) =>
    ofEach(kinds, (kind) => sql.all(WAITING_ROWS[kind], { policy, count, ...from[kind] })),
  );
}

const latestIn = (table: "applications" | "escalations") =>
  prepared((db, { below, count }: { below: number; count: number }) =>
    db
      .selectFrom(table)
      .selectAll()
      .where("position", "<", below)
      .orderBy("position", "desc")
      .limit(count)
      .$castTo<QueueRow>(),
  );

const LATEST_ROWS = { application: latestIn("applications"), escalation: latestIn("escalations") };

export function latestRows({ sql }: Viewer, kinds: Kinds, below: number, count: number): Promise<QueueRow[]> {
  return ofEach(kinds, (kind) => sql.all(LATEST_ROWS[kind], { below, count }));
}

const byIdIn = (table: "applications" | "escalations") =>
  prepared((db, { from, to }: Prefix) =>
    db
      .selectFrom(table)
      .selectAll()
      .where("id", ">=", from)
      .where("id", "<=", to)
      .orderBy("id")
      .limit(SEARCH_WINDOW)
      .$castTo<QueueRow>(),
  );

const applicationsById = byIdIn("applications");
const escalationsById = byIdIn("escalations");

const applicationsByAgent = prepared((db, { from, to }: Prefix) =>
  db
    .selectFrom("applications")
    .selectAll()
    .where("agent", ">=", from)
    .where("agent", "<=", to)
    .orderBy("agent", "desc")
    .orderBy("policy_id", "desc")
    .orderBy("position", "desc")
    .limit(SEARCH_WINDOW),
);

const escalationsByAgent = prepared((db, { from, to }: Prefix) =>
  db
    .selectFrom("escalations")
    .selectAll()
    .where("agent", ">=", from)
    .where("agent", "<=", to)
    .orderBy("agent", "desc")
    .orderBy("position", "desc")
    .limit(SEARCH_WINDOW),
);

export async function rowsNamed({ sql }: Viewer, identifier: Identifier): Promise<QueueRow[]> {
  switch (identifier.of) {
    case "application":
      return sql.all(applicationsById, identifier);
    case "decision": {
      const escalation = await findEscalation(sql, identifier.from);
      return escalation ? [escalation] : sql.all(escalationsById, identifier);
    }
    case "credential": {
      const credential = await sql.find("credentials", { id: identifier.from });
      return credential ? sql.list("applications", { id: credential.application_id }) : [];
    }
    case "agent":
      return [...(await sql.all(applicationsByAgent, identifier)), ...(await sql.all(escalationsByAgent, identifier))];
  }
}
