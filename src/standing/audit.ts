import { digest } from "../crypto/digest.js";
import { parseTimestamp } from "../crypto/time.js";
import type { EntryFields } from "../evidence/entries.js";
import { type Cause, causedBy, type EntryAudits } from "../ledger/audit/causes.js";

const bySupervisor = (task: "suspend" | "resume", entry: EntryFields["authoritySuspended"]): Cause =>
  causedBy(task, entry.supervisor, ({ policy, agent = null }) => policy === entry.policy && agent === entry.agent);

export const standingAudits: EntryAudits<
  "authorityDelegated" | "delegationWithdrawn" | "authoritySuspended" | "authorityResumed"
> = {
  authorityDelegated: {
    oncePerRequest: true,
    causes: ({ entry }) => [
      causedBy(
        "delegate",
        entry.delegator,
        ({ delegate, scope, parent = null, expiresAt }) =>
          digest([delegate, scope, parent]) === digest([entry.delegate, entry.scope, entry.parent]) &&
          parseTimestamp(expiresAt) === Date.parse(entry.expiresAt),
      ),
    ],
  },
  delegationWithdrawn: {
    causes: ({ entry }) => [causedBy("withdraw", entry.by, ({ delegationId }) => delegationId === entry.delegationId)],
  },
  authoritySuspended: { oncePerRequest: true, causes: ({ entry }) => [bySupervisor("suspend", entry)] },
  authorityResumed: { oncePerRequest: true, causes: ({ entry }) => [bySupervisor("resume", entry)] },
};
