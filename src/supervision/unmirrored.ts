import { prepared } from "../store/sql.js";
import { MAX_COUNTED, type Overview } from "../views/overview.js";
import { inEachPolicy, type Viewer } from "./viewer.js";

// Only messages that are still owed are in the index that this reads.
const owed = prepared((db, { policy, anchor }: { policy: string; anchor: string }) =>
  db
    .selectFrom("outbox")
    .innerJoin("credentials", "credentials.id", "outbox.subject")
    .select(["outbox.subject as credentialId", "credentials.agent", "outbox.destination as anchor"])
    .where("due_at", ">=", 0)
    .where("destination", "=", anchor)
    .where("body", "like", '%"event":"revoked"%')
    .where("ended_by", "=", "revoked")
    .where("policy_id", "=", policy)
    .orderBy("due_at")
    .limit(MAX_COUNTED),
);

/** The revocations that an anchor has still to acknowledge. */
export async function unmirroredFor(viewer: Viewer): Promise<Overview["unmirrored"]> {
  const each = await Promise.all(
    viewer.gate.settings.anchors.map(({ namespace: anchor }) =>
      inEachPolicy(viewer, (policy) => viewer.sql.all(owed, { policy, anchor })),
    ),
  );
  return each.flat().slice(0, MAX_COUNTED);
}
