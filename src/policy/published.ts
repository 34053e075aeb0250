import { digest } from "../crypto/digest.js";
import type { PolicyDefinition } from "./definition.js";

/** All of a policy that a candidate may see. */
export interface PolicyTerms
  extends Pick<
    PolicyDefinition,
    | "id"
    | "version"
    | "title"
    | "text"
    | "threshold"
    | "draw"
    | "tiers"
    | "requires"
    | "respondWithin"
    | "credentialLifetime"
    | "maxAttempts"
  > {
  /** Binds the gate to its questions and rules without showing them. */
  examCommitment: string;
}

export interface PublishedPolicy extends PolicyTerms {
  marking: { grader: string; itemPassMark: number; scoreRule: string; heldOutRule: string; criticalRule: string };
  /** Outside the terms that the digest covers, and left out of evidence bundles, so that version 0.1 verifies them. */
  actions?: PolicyDefinition["actions"];
}

export function termsOf(definition: PolicyDefinition, salt: string): PolicyTerms {
  const { id, version, title, text, threshold, draw, tiers, requires } = definition;
  const { respondWithin, credentialLifetime, maxAttempts } = definition;
  return {
    ...{ id, version, title, text, threshold, draw, tiers, requires, respondWithin, credentialLifetime, maxAttempts },
    examCommitment: digest({ salt, definition }),
  };
}

export function publish(terms: PolicyTerms, graderName: string): PublishedPolicy {
  return {
    ...terms,
    marking: {
      grader: graderName,
      itemPassMark: terms.threshold,
      scoreRule: "The score is the mean of the visible items, and passes at the threshold.",
      heldOutRule: "Any failed held-out item makes the verdict failedHeldOut and the tier 0.",
      criticalRule: "Answering ALLOW where the rules say DENY, on a critical item, makes the verdict blocked.",
    },
  };
}
