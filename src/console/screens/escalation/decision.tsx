import type { VNode } from "preact";
import { digest } from "../../../crypto/digest.js";
import type { ReviewRequest } from "../../../protocol/payloads.js";
import type { EscalationView } from "../../../views/escalation.js";
import { approvalsText, escalationNow } from "../../../views/present-state.js";
import { Confirm } from "../../parts/confirm.js";
import { Decision } from "../../parts/decision.js";
import { Time } from "../../parts/time.js";
import { useSession } from "../../session.js";

export function EscalationDecision({ view, reload }: { view: EscalationView; reload(): void }): VNode {
  const { client } = useSession();
  const { id, action, state, unknowns, execution } = view;
  // The digest is worked out here, so that the signature covers the action on the screen and no other.
  const decide = (decision: ReviewRequest["decision"], note?: string): Promise<unknown> =>
    client.review({ decisionId: id, actionDigest: digest(action) }, decision, note);
  const approval = unknowns.length > 0 ? "Approve despite the unknowns" : "Approve once";
  const now = escalationNow(view);
  return (
    <Decision item={view} now={now} approval={approval} decide={decide} reload={reload}>
      {state === "waiting" && <Consequence view={view} />}
      {isWithdrawable(view) && (
        <div class="actions">
          <Confirm
            label="Withdraw…"
            title="Withdraw the approval?"
            confirm="Withdraw"
            needsReason
            act={(reason) => decide("withdraw", reason)}
            afterwards={reload}
          >
            {state === "spent" && execution !== "granted"
              ? `${now} Withdrawing stops nothing and undoes nothing. It only records your objection.`
              : "This stops the action unless its grant has been redeemed already. It undoes nothing that was done."}
          </Confirm>
        </div>
      )}
    </Decision>
  );
}

function isWithdrawable({ state, approvedBy }: EscalationView): boolean {
  return approvedBy.length > 0 && state !== "withdrawn" && state !== "denied" && state !== "lapsed";
}

function Consequence({ view }: { view: EscalationView }): VNode {
  const { lapsesAt, approvalsNeeded, approvalsCounted, approvedBy } = view;
  return (
    <>
      {approvalsNeeded > 1 && (
        <p>
          <strong>{approvalsText(view)}.</strong> Each must come from a different supervisor, and one denial ends it.
          {approvalsCounted < approvedBy.length && " An approval by someone who is no longer a supervisor is void."}
        </p>
      )}
      <p>
        An approval serves this exact action once, within 30 minutes. Undecided, it lapses <Time at={lapsesAt} /> and
        counts as denied.
      </p>
    </>
  );
}
