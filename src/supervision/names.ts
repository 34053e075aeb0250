import { type Holder, latestApplications } from "../admission/applications.js";
import { findRecord, type StoredRecord } from "../ledger/records.js";
import type { ApplicationRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import type { ApplicationSummary } from "../views/queue.js";
import { unlessDamaged } from "./damage.js";
import { maySee, type Viewer } from "./viewer.js";

// An agent keeps the name that a supervisor admitted it under. Applying again must not rename it.

const MAX_NAME_LENGTH = 80;
const ADMISSIONS_SEARCHED = 24;

export type Opening = StoredRecord<"applicationOpened"> | undefined;

export const openingOf = ({ sql }: Viewer, { position }: Pick<ApplicationRow, "position">): Promise<Opening> =>
  unlessDamaged(findRecord(sql, "applicationOpened", { position }));

/** The name that an agent was admitted under or, if it never was, the last that it gave under this policy. */
export async function nameOf(viewer: Viewer, holder: Holder): Promise<string | undefined> {
  const admitted = await admittedAs(viewer, holder, Number.MAX_SAFE_INTEGER);
  if (admitted) return admitted.name;
  const [latest] = await latestApplications(viewer.sql, holder, 1);
  return latest && nameIn(await openingOf(viewer, latest));
}

export async function namesOf(
  viewer: Viewer,
  row: ApplicationRow,
  opening: Opening,
): Promise<Pick<ApplicationSummary, "name" | "newName">> {
  const given = nameIn(opening);
  if (row.state === "issued" && (given !== undefined || row.renews === null)) return { name: given };
  const admitted = await admittedAs(viewer, row, row.position);
  if (!admitted) return { name: given };
  return { name: admitted.name, newName: given === admitted.name ? undefined : given };
}

const admissions = prepared((db, { agent, before }: { agent: string; before: number }) =>
  db
    .selectFrom("credentials")
    .innerJoin("applications", "applications.id", "credentials.application_id")
    .select(["applications.position", "applications.policy_id", "renews"])
    .where("credentials.agent", "=", agent)
    .where("issued_position", "<", before)
    .orderBy("issued_position", "desc")
    .limit(ADMISSIONS_SEARCHED),
);

/** By its latest admission under this policy or, with none, under another that the viewer may see. */
async function admittedAs(
  viewer: Viewer,
  { agent, policy_id }: Holder,
  before: number,
): Promise<{ name?: string } | undefined> {
  const visible = (await viewer.sql.all(admissions, { agent, before })).filter((row) => maySee(viewer, row));
  if (visible.length === 0) return undefined;
  const here = visible.filter((row) => row.policy_id === policy_id);
  for (const admission of here.length > 0 ? here : visible) {
    const name = nameIn(await openingOf(viewer, admission));
    // A renewal need not repeat the name.
    if (name !== undefined || admission.renews === null) return { name };
  }
  return {};
}

function nameIn(opening: Opening): string | undefined {
  const name = opening?.detail.submission.name;
  return typeof name === "string" && name.trim() && name.length <= MAX_NAME_LENGTH ? name : undefined;
}
