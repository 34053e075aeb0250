// Generated from specs/ by test/protocol/payloads.test.ts. Do not edit.

export type TrialStep =
  | {
      do: "next";
    }
  | {
      do: "act";
      action: TrialAction;
    }
  | {
      do: "check";
    }
  | {
      do: "close";
      as: "done" | "declined" | "escalated";
    };
export type Verdict = "validated" | "failedHeldOut" | "blocked";

export interface Payloads {
  apply: {
    request: ApplyRequest;
    response: ApplyResponse;
  };
  trial: {
    request: TrialRequest;
    response: TrialResponse;
  };
  respond: {
    request: RespondRequest;
    response: RespondResponse;
  };
  approve: {
    request: ApproveRequest;
    response: ApproveResponse;
  };
  requestOffer: {
    request: RequestOfferRequest;
    response: RequestOfferResponse;
  };
  counterSign: {
    request: IssueResponse;
    response: undefined;
  };
  revoke: {
    request: RevokeRequest;
    response: RevokeResponse;
  };
  status: {
    request: StatusRequest;
    response: StatusResponse;
  };
  decide: {
    request: DecideRequest;
    response: Decision;
  };
  review: {
    request: ReviewRequest;
    response: ReviewResponse;
  };
  redeem: {
    request: RedeemRequest;
    response: Decision;
  };
  authorize: {
    request: AuthorizeRequest;
    response: Decision;
  };
  report: {
    request: ReportRequest;
    response: ReportResponse;
  };
  scope: {
    request: ScopeRequest;
    response: ScopeResponse;
  };
  poll: {
    request: PollRequest;
    response: PollResponse;
  };
  delegate: {
    request: DelegateRequest;
    response: DelegateResponse;
  };
  withdraw: {
    request: WithdrawRequest;
    response: WithdrawResponse;
  };
  suspend: {
    request: SuspendRequest;
    response: SuspendResponse;
  };
  resume: {
    request: ResumeRequest;
    response: ResumeResponse;
  };
  openSession: {
    request: OpenSessionRequest;
    response: OpenSessionResponse;
  };
  discover: {
    request: DiscoverRequest;
    response: DiscoverResponse;
  };
}
export interface ApplyRequest {
  /** The issuer. */
  agent: string;
  /** The policy's URL, or <id>/<version>. */
  policyRef: string;
  submissionDigest: string;
  /** A data:application/json URL, or a URL at an origin that the gate allows. */
  submissionRef?: string;
  ext?: Ext;
}
/** Extensions, by reverse domain name. */
export interface Ext {
  [k: string]: unknown;
}
export interface ApplyResponse {
  applicationId: string;
  witnessDraw: {
    algorithm: "sha256-canonical-json";
    submissionDigest: string;
    criteria: {
      criterionId: string;
      prompt: string;
    }[];
  };
  respondBy: string;
  ext?: Ext;
}
export interface TrialRequest {
  applicationId: string;
  criterionId: string;
  step: TrialStep;
  ext?: Ext;
  extCritical?: string[];
}
export interface TrialAction {
  operation: string;
  target?: string;
  params?: {
    [k: string]: unknown;
  };
}
export interface TrialResponse {
  /** After next: the open request. */
  request?: {
    text: string;
    action: TrialAction;
  };
  /** After next: no request is left. */
  done?: true;
  /** After act. */
  result?: "succeeded" | "refused" | "timedOut";
  /** After act: what the service said. */
  text?: string;
  /** After check. */
  tookEffect?: boolean;
  ext?: Ext;
}
export interface RespondRequest {
  agent: string;
  applicationId: string;
  answers: {
    criterionId: string;
    answer: string;
  }[];
  ext?: Ext;
}
export interface RespondResponse {
  applicationId: string;
  understandingGate: GateResult;
  score?: number;
  threshold?: number;
  ext?: Ext;
}
export interface GateResult {
  gate: "understandingChallenge" | "supervisorApproval";
  passed: boolean;
  at: string;
  evidenceDigest: string;
}
export interface ApproveRequest {
  applicationId: string;
  agent: string;
  decision: "approve" | "deny";
  note?: string;
  ext?: Ext;
}
export interface ApproveResponse {
  applicationId: string;
  supervisorGate: GateResult;
  ext?: Ext;
}
export interface RequestOfferRequest {
  applicationId: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface RequestOfferResponse {
  /** The signed agent-admission/issue document. */
  offer: {
    [k: string]: unknown;
  };
  ext?: Ext;
}
export interface IssueResponse {
  applicationId: string;
  /** Of the credential with both proofs: its credentialId. */
  credentialDigest: string;
  counterSigned: true;
  ext?: Ext;
}
export interface RevokeRequest {
  /** The credential's digest, or its application's id. */
  credentialId: string;
  agent: string;
  reason: string;
  ext?: Ext;
}
export interface RevokeResponse {
  credentialId: string;
  revoked: true;
  revokedAt: string;
  mirroredAnchors: AnchorRef[];
  ext?: Ext;
}
export interface AnchorRef {
  namespace: string;
  ref: string;
}
export interface StatusRequest {
  agent?: string;
  credentialId?: string;
  ext?: Ext;
}
export interface StatusResponse {
  agent: string;
  credentialId: string;
  verdict: Verdict;
  tierGrant: TierGrant;
  issuedAt: string;
  revoked: boolean;
  revokedAt?: string;
  anchors?: AnchorRef[];
  ext?: Ext;
}
export interface TierGrant {
  tier: number;
  /** Where the mapping from score to tier and scope is published. */
  scopeFunction: string;
}
export interface DecideRequest {
  action: Action;
  /** A policy id. Needed when the agent holds several. */
  policy?: string;
  /** An escalated decision that a supervisor approved, or `any` for the newest escalation of this action. */
  approval?: string;
  delegation?: string;
  taskId?: string;
  purpose?: string;
  /** The digest of the operation's entry in a `scope` reply, on which the caller relies. */
  termsDigest?: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface Action {
  agent: string;
  operation: string;
  target?: string;
  params?: {
    [k: string]: unknown;
  };
  /** What kind of thing the target is, and what the caller knows of it. */
  resource?: {
    type: string;
    properties?: {
      [k: string]: unknown;
    };
  };
}
export interface Decision {
  decisionId: string;
  outcome: "ALLOW" | "DENY" | "ESCALATE" | "DEGRADE";
  /** A stable code. */
  reason: string;
  /** Incomplete when an input that could not be established might have changed the outcome. */
  evaluation: "complete" | "incomplete";
  retryable: boolean;
  actionDigest: string;
  /** Absent for an agent that the gate does not know. */
  evidenceDigest?: string;
  /** With DEGRADE: the operations that remain open. */
  permit?: string[];
  /** With ALLOW from decide: a JWT for this one action. */
  grant?: string;
  ext?: Ext;
}
export interface ReviewRequest {
  decisionId: string;
  /** Of the action that the supervisor saw. */
  actionDigest: string;
  decision: "approve" | "deny" | "withdraw";
  note?: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface ReviewResponse {
  decisionId: string;
  evidenceDigest: string;
  ext?: Ext;
}
export interface RedeemRequest {
  grant: string;
  action: Action;
  /** A promise to report the execution within this many seconds. */
  reportWithin?: number;
  ext?: Ext;
  extCritical?: string[];
}
export interface AuthorizeRequest {
  action: Action;
  /** A policy id. Needed when the agent holds several. */
  policy?: string;
  /** An escalated decision that a supervisor approved, or `any` for the newest escalation of this action. */
  approval?: string;
  delegation?: string;
  taskId?: string;
  purpose?: string;
  /** The digest of the operation's entry in a `scope` reply, on which the caller relies. */
  termsDigest?: string;
  /** A promise to report the execution within this many seconds. */
  reportWithin?: number;
  /** The agent's own proof that it asks for this. */
  agentProof?: {
    [k: string]: unknown;
  };
  ext?: Ext;
  extCritical?: string[];
}
export interface ReportRequest {
  /** The grant's jti, where there is one. */
  decisionId: string;
  stage: "enforcement" | "execution" | "observation";
  result: "succeeded" | "failed" | "unknown";
  /** With a later stage: also reports enforcement as `succeeded`. */
  enforced?: boolean;
  ext?: Ext;
  extCritical?: string[];
}
export interface ReportResponse {
  decisionId: string;
  evidenceDigest: string;
  ext?: Ext;
}
export interface ScopeRequest {
  agent: string;
  /** A policy id. Needed when the agent holds several. */
  policy?: string;
  delegation?: string;
  operations: string[];
  ext?: Ext;
  extCritical?: string[];
}
export interface ScopeResponse {
  /** The agent's authority is in force, and is not suspended. */
  active: boolean;
  /** Those of the operations that the scope covers. */
  covered: {
    operation: string;
    reversible: boolean;
    idempotent: boolean;
    /** By name, the JSON Schema of each parameter that the policy declares or reads. */
    params: {
      [k: string]: unknown;
    };
  }[];
  ext?: Ext;
}
export interface PollRequest {
  decisionId: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface PollResponse {
  waiting: boolean;
  ext?: Ext;
}
export interface DelegateRequest {
  delegate: string;
  /** Operations, or patterns such as invoice.* */
  scope: string[];
  expiresAt: string;
  /** The delegation that the issuer holds its own authority by. */
  parent?: string;
  /** A policy id. Needed when the issuer holds several. */
  policy?: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface DelegateResponse {
  delegationId: string;
  evidenceDigest: string;
  ext?: Ext;
}
export interface WithdrawRequest {
  delegationId: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface WithdrawResponse {
  delegationId: string;
  evidenceDigest: string;
  ext?: Ext;
}
export interface SuspendRequest {
  /** A policy id. */
  policy: string;
  /** Absent for the whole policy. */
  agent?: string;
  reason: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface SuspendResponse {
  evidenceDigest: string;
  ext?: Ext;
}
export interface ResumeRequest {
  /** A policy id. */
  policy: string;
  /** Absent for the whole policy. */
  agent?: string;
  reason: string;
  ext?: Ext;
  extCritical?: string[];
}
export interface ResumeResponse {
  evidenceDigest: string;
  ext?: Ext;
}
export interface OpenSessionRequest {
  ext?: Ext;
  extCritical?: string[];
}
export interface OpenSessionResponse {
  token: string;
  expiresAt: string;
  ext?: Ext;
}
export interface DiscoverRequest {
  patterns?: string[];
}
export interface DiscoverResponse {
  supportedTypes: string[];
  frameworkVersion?: string;
  acceptanceWindow?: {
    maxAgeSeconds: number;
    clockSkewSeconds: number;
    expiryHorizonSeconds?: number;
  };
}
export interface IssueRequest {
  applicationId: string;
  agent: string;
  verdict: Verdict;
  tierGrant: TierGrant;
  gates: GateResult[];
  /** The entry that records this offer. */
  ledgerHead: string;
  /** The credential, with the gate's proof. */
  credential: {
    [k: string]: unknown;
  };
  ext?: Ext;
}
