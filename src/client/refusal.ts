import { ourExt } from "../protocol/catalogue.js";
import type { Decision } from "../protocol/payloads.js";

export const HTTP_STATUS = {
  invalidRequest: 400,
  proofRequired: 401,
  proofInvalid: 401,
  proofUsed: 401,
  denied: 403,
  degraded: 403,
  bodyTooLarge: 413,
  bodyUnsupported: 415,
  attemptInProgress: 409,
  approvalRequired: 428,
  tooManyEscalations: 429,
  evaluationIncomplete: 503,
  gateUnavailable: 503,
} as const;

type Code = keyof typeof HTTP_STATUS;

/** Why an action was not run. The members of a decision are there when the gate made one. */
export interface Refusal
  extends Partial<Pick<Decision, "decisionId" | "outcome" | "reason" | "evaluation" | "permit">> {
  code: Code;
  /** The cause and the next step, for a person or a model. */
  message: string;
  retryable: boolean;
  /** With `approvalRequired`: the id that supervisors see, which is the first decision's when an action is asked for again. */
  escalationId?: string;
}

/** Thrown when an action must not run. */
export class Refused extends Error {
  readonly refusal: Refusal;

  constructor(
    readonly code: Code,
    message: string,
    decided?: Partial<Refusal>,
  ) {
    super(message);
    this.refusal = { code, message, retryable: HTTP_STATUS[code] === 503, ...decided };
  }
}

/**
 * The refusal to pass on to the agent. It leaves out the inputs that only a relying party may see.
 * `approval` is the one that the request named.
 */
export function refusedBy(decision: Decision, approval?: string): Refused {
  const { decisionId, outcome, reason, evaluation, retryable, permit } = decision;
  const [code, explanation] = explain(decision, approval);
  const { message, detail } = ourExt(decision);
  const advice = [message, detail && `${detail}.`].filter((text) => typeof text === "string");
  return new Refused(code, [explanation, ...advice].join(" "), {
    decisionId,
    outcome,
    reason,
    evaluation,
    retryable,
    permit,
    escalationId: outcome === "ESCALATE" ? escalationIdOf(decision) : undefined,
  });
}

const escalationIdOf = (decision: Decision): string => String(ourExt(decision).escalationId ?? decision.decisionId);

function explain(decision: Decision, approval?: string): [Code, string] {
  const { outcome, reason, evaluation, retryable, permit } = decision;
  const stillOpen = permit?.length ? ` You may still use: ${permit.join(", ")}.` : "";
  if (outcome === "ESCALATE") {
    const why = reason === "outcomeUnknown" ? "An earlier attempt at this may have taken effect. " : "";
    // A model that added the id to a tool's arguments would be asking for another action.
    const next = `Then repeat the request unchanged${approval === "any" ? "" : ", with that id as its approval"}.`;
    return ["approvalRequired", `${why}A supervisor must approve ${escalationIdOf(decision)}. ${next}`];
  }
  if (evaluation === "incomplete") {
    const next = retryable ? "Try later." : "Asking again unchanged will not help.";
    return ["evaluationIncomplete", `The gate could not evaluate this, which is not a denial. ${next}${stillOpen}`];
  }
  if (outcome === "DEGRADE") return ["degraded", `The policy has suspended this for now.${stillOpen}`];
  if (reason === "tooManyEscalations") return [reason, "Too many of your actions wait for a supervisor. Try later."];
  if (reason === "attemptInProgress")
    return [reason, "An earlier attempt at this is still running. Wait for its result."];
  if (reason === "suspended") return ["denied", "A supervisor has suspended you. Stop, and do not try another route."];
  if (reason === "invalidParams") return ["denied", "The gate denied this (invalidParams). Correct the call:"];
  return ["denied", `The gate denied this (${reason}). Do not try it by another route.`];
}
