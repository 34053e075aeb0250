/**
 * The promises that a game must reach. A model that leaves one out is played beside the real one, and the promise counts
 * as reached only when some answer of the gate's contradicts that model.
 */
export const CLAUSES = {
  admission: [
    "an adverse verdict ends an admission when a supervisor decides",
    "an adverse verdict ends an admission after a day",
    "an approved application lapses after seven days",
    "an offer lapses seven days after the approval",
  ],
  standing: [
    "the signed scope is a ceiling",
    "a new version narrows a scope",
    "an agent's suspension stops it",
    "a suspension stops the delegates below it",
    "a policy's suspension stops everyone",
    "a suspended key cannot delegate",
    "resuming lifts a suspension",
    "the two kinds of suspension are lifted separately",
  ],
  totals: [
    "a total caps what is allowed",
    "a total forgets what is older than its window",
    "a delegate's action counts as its root's",
    "a failed action stops counting",
    "an observation overrides the execution report",
    "a lapsed grant for a costly action stops counting",
    "a lapsed grant for a reversible action goes on counting",
    "redeem leaves out the actions allowed later",
    "a changed total is filled from the ledger",
    "an authorized action is redeemed",
  ],
  approvals: [
    "an escalation waits for as many supervisors as its rules ask",
    "those supervisors must differ",
    "asking again joins the escalation that waits",
    "an escalation ends with its credential or delegation",
    "an approval covers only the rules that were shown",
    "an approval covers only the unknown outcomes that were shown",
    "`any` finds the newest escalation",
  ],
  holds: [
    "a promised report holds the action back",
    "a broken promise is an unknown outcome",
    "a report ends the hold",
    "a hold covers an agent and its delegates",
    "a hold compares parameters after defaults",
    "a hold applies at redeem",
    "a hold follows from authorize",
  ],
};

export const ALL_CLAUSES = Object.values(CLAUSES).flat();

/** False only in the model that leaves this clause out. */
export function applies({ without }, clause) {
  if (!ALL_CLAUSES.includes(clause)) throw new Error(`No clause reads "${clause}".`);
  return clause !== without;
}
