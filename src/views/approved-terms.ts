import { digest } from "../crypto/digest.js";
import type { ApprovedTerms } from "../evidence/approval.js";
import type { ApplicationView } from "./application.js";

/**
 * What approving an application signs. The policy's digest is worked out here, so that it is of the terms that were shown.
 * Undefined when nothing can be issued, and for a gate too old to take a statement.
 */
export function approvedTermsOf(view: ApplicationView): ApprovedTerms | undefined {
  const { id: applicationId, agent, policy, version: policyVersion, understanding, verdict, tier, scope } = view;
  if (!understanding || !verdict || tier === undefined || !scope) return undefined;
  const policyDigest = digest(view.terms);
  return { applicationId, agent, policy, policyVersion, policyDigest, understanding, verdict, tier, scope };
}
