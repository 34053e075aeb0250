import type { VNode } from "preact";
import { digest } from "../../../crypto/digest.js";
import type { ReviewRequest } from "../../../protocol/payloads.js";
import type { EscalationView } from "../../../views/escalation.js";
import { Confirm } from "../../parts/confirm.js";
import { Decision, Signature } from "../../parts/decision.js";
import { Time } from "../../parts/time.js";
import { useSession } from "../../session.js";

const REVIEWED: Partial<Record<EscalationView["state"], string>> = { denied: "Denied", withdrawn: "Withdrawn" };

export function EscalationDecision({ view, reload }: { view: EscalationView; reload(): void }): VNode {
  const { client } = useSession();
  const { id, action, state, lapsesAt, unknowns, review, earlierApprovals, approvalsNeeded, approvedBy } = view;
  // The digest is worked out here, so that the signature covers the action on the screen and no other.
  const decide = (decision: ReviewRequest["decision"], note?: string): Promise<unknown> =>
    client.review({ decisionId: id, actionDigest: digest(action) }, decision, note);
  const approval = unknowns.length > 0 ? "Approve despite the unknowns" : "Approve once";
  return (
    <Decision open={state === "waiting"} approval={approval} decide={decide} reload={reload}>
      {state === "waiting" && (
        <p>
          An approval serves this exact action once, within 30 minutes. Undecided, it lapses <Time at={lapsesAt} /> and
          counts as denied.
        </p>
      )}
      {state === "waiting" && approvalsNeeded > 1 && (
        <p>{`It needs ${approvalsNeeded} different supervisors, and ${approvedBy.length} approved so far.`}</p>
      )}
      {earlierApprovals.map((by) => (
        <Signature key={by.supervisor} what="Approved" by={by} />
      ))}
      {review && <Signature what={REVIEWED[state] ?? "Approved"} by={review} />}
      {state === "lapsed" && (
        <p>
          {review
            ? "The approval lapsed unused."
            : "It was not approved in time, or its agent's authority ended first."}
        </p>
      )}
      {(state === "approved" || state === "spent" || (state === "waiting" && approvedBy.length > 0)) && (
        <div class="actions">
          <Confirm
            label="Withdraw…"
            title="Withdraw the approval?"
            confirm="Withdraw"
            needsReason
            act={(reason) => decide("withdraw", reason)}
            afterwards={reload}
          >
            This stops the action unless its grant has been redeemed already. It undoes nothing that was done.
          </Confirm>
        </div>
      )}
    </Decision>
  );
}
