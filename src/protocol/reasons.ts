/** Every reason that a decision can have, by the check that gives it. docs/actions.md explains each. */
export const REASONS = {
  suspension: ["suspended"],
  grant: ["grantInvalid", "grantMismatch", "grantUsed", "grantExpired"],
  credential: ["notAdmitted", "policyRequired", "revoked", "blocked", "credentialExpired", "delegatorNotAdmitted"],
  delegation: ["delegationUnknown", "delegationWithdrawn", "delegationExpired", "delegationTooDeep", "delegateBarred"],
  policy: ["policyNotHeld"],
  approval: [
    "approvalMismatch",
    "approvalDenied",
    "approvalWithdrawn",
    "approvalSpent",
    "approvalExpired",
    "escalationLapsed",
    "approverRemoved",
  ],
  ledger: ["ledgerFault"],
  lastAttempt: ["attemptInProgress", "outcomeUnknown"],
  rules: ["outOfScope", "invalidParams", "rule", "ruleNotEvaluated"],
  escalation: ["approvalPending", "approved", "tooManyEscalations"],
  none: ["allowed", "evaluationIncomplete"],
} as const;

export type ReasonOf<Check extends keyof typeof REASONS> = (typeof REASONS)[Check][number];
export type Reason = ReasonOf<keyof typeof REASONS>;
