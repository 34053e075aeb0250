import { readRecord } from "../ledger/records.js";
import type { EscalationRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { signedEvent } from "../views/application.js";
import type { EarlierRefusal } from "../views/escalation.js";
import { signedBy, type Viewer } from "./viewer.js";

const SEARCHED = 50;
const SHOWN = 5;

const ofAction = prepared((db, { action_digest }: EscalationRow) =>
  db
    .selectFrom("escalations")
    .selectAll()
    .where("action_digest", "=", action_digest)
    .orderBy("lapses_at", "desc")
    .limit(SEARCHED),
);

const ofAgent = prepared((db, { agent, position }: EscalationRow) =>
  db
    .selectFrom("escalations")
    .selectAll()
    .where("agent", "=", agent)
    .where("position", "<", position)
    .orderBy("position", "desc")
    .limit(SEARCHED),
);

const refusedBefore = (row: EscalationRow, others: EscalationRow[]): EscalationRow[] =>
  others
    .filter(({ state }) => state === "denied" || state === "withdrawn")
    .filter(({ position, policy_id }) => position < row.position && policy_id === row.policy_id)
    .sort((a, b) => b.position - a.position);

export async function sameActionRefused({ sql }: Viewer, row: EscalationRow): Promise<EscalationRow[]> {
  return refusedBefore(row, await sql.all(ofAction, row));
}

/** Refusals of this very action come first. Those of its operation follow, since changing one digit makes a new action. */
export async function earlierRefusals(
  viewer: Viewer,
  row: EscalationRow,
  operation: string,
): Promise<EarlierRefusal[]> {
  const { sql } = viewer;
  const isSame = ({ action_digest }: EscalationRow): boolean => action_digest === row.action_digest;
  const similar = refusedBefore(row, await sql.all(ofAgent, row)).filter((other) => !isSame(other));
  const refusals: EarlierRefusal[] = [];
  for (const other of [...(await sameActionRefused(viewer, row)), ...similar]) {
    const { id, position, state, review_entry } = other;
    if (refusals.length === SHOWN) break;
    if ((await sql.find("decisions", { id }))?.operation !== operation) continue;
    const { action } = (await readRecord(sql, "actionDecided", { position })).detail;
    const review = signedBy(viewer, await readRecord(sql, "actionReviewed", { digest: review_entry ?? "" }));
    const event = signedEvent(state === "denied" ? "denied" : "withdrawn", review);
    refusals.push({ id, action, same: isSame(other), event });
  }
  return refusals;
}
