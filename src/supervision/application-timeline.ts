import { collectBy } from "../admission/applications.js";
import { timestamp } from "../crypto/time.js";
import { readRecord, type StoredRecord } from "../ledger/records.js";
import { revokedAt } from "../standing/standing.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import type { ApplicationRecord, UnscoredResponse } from "../views/application.js";
import { signedEvent } from "../views/application.js";
import type { TimelineEvent } from "../views/timeline.js";
import type { Viewer } from "./viewer.js";

interface Known {
  record: ApplicationRecord;
  unscored: UnscoredResponse[];
  scored?: StoredRecord<"understandingGate">;
}

const happened = (step: TimelineEvent["step"], at: number): TimelineEvent => ({ step, at: timestamp(at) });

/** The ceremony's steps can come in one order only. A trial's own steps are in its transcript. */
export async function applicationTimeline(
  { sql, now }: Viewer,
  row: ApplicationRow,
  { record, unscored, scored }: Known,
): Promise<TimelineEvent[]> {
  const { decision } = record;
  const credential = await sql.find("credentials", { application_id: row.id });
  const offer = credential && (await readRecord(sql, "credentialOffered", { digest: credential.offer_entry }));
  const events: (TimelineEvent | undefined)[] = [
    happened("applied", row.opened_at),
    ...unscored.map(
      ({ at, refusal }): TimelineEvent => ({ step: refusal ? "responseRefused" : "responseUngraded", at }),
    ),
    scored && { step: scored.entry.passed ? "passed" : "failed", at: scored.entry.at },
    decision && signedEvent(decision.approved ? "approved" : "denied", decision),
    offer && { step: "offered", at: offer.entry.at },
    credential?.issued_at ? happened("issued", credential.issued_at) : undefined,
    endOf(row, record, credential, now),
  ];
  return events.filter((event) => event !== undefined);
}

function endOf(
  row: ApplicationRow,
  { state, present, revocation, decision, since }: ApplicationRecord,
  credential: CredentialRow | undefined,
  now: number,
): TimelineEvent | undefined {
  if (revocation) return signedEvent("revoked", revocation);
  if (state === "closed") return happened(row.closed_by === "replaced" ? "appliedAgain" : "refusedThrice", row.since);
  // A decision after the block was disclosed overwrites the time of that.
  if (state === "blocked") return decision?.at === since ? undefined : happened("toldBlocked", row.since);
  if (state === "lapsed") {
    if (row.state === "closed") return happened("lapsed", row.since);
    return happened("lapsed", row.state === "open" ? row.respond_by : (credential?.lapses_at ?? collectBy(row)));
  }
  if (!credential) return undefined;
  if (present === "expired") return happened("expired", credential.valid_until);
  const endedAt = revokedAt(credential, now);
  return endedAt === undefined ? undefined : happened(present === "replaced" ? "replaced" : "adverseVerdict", endedAt);
}
