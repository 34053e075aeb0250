import type { Entry } from "../../../evidence/entries.js";
import { ROLE_NAMES, scoreText, VERDICTS } from "../../../views/wording.js";
import { inWords, shortId } from "../../parts/text.js";
import { linkTo } from "../../route.js";

const REVIEWS = { approve: "Action approved", deny: "Action denied", withdraw: "Approval withdrawn" };
const DECIDED = { ALLOW: "allowed", DENY: "refused", DEGRADE: "degraded", ESCALATE: "escalated" };

/** In the entry's own terms, so that its proof covers every word. */
export function describe(entry: Entry): string {
  switch (entry.kind) {
    case "policyPublished":
      return `Policy published: ${entry.policy.id} ${entry.policy.version}`;
    case "roleChanged": {
      const [party, role] = [shortId(entry.party), ROLE_NAMES[entry.role]];
      if (!entry.held) return `No longer a ${role}: ${party}`;
      return `Now a ${role} of ${entry.policies ? entry.policies.join(", ") || "no policy" : "every policy"}: ${party}`;
    }
    case "applicationOpened":
      return `Application opened under ${entry.policy.id}`;
    case "understandingGate":
      return `Exam ${entry.passed ? "passed" : "failed"}, ${scoreText(entry.score)}`;
    case "supervisorGate":
      return `Application ${entry.passed ? "approved" : "denied"}`;
    case "credentialOffered":
    case "credentialIssued": {
      const verdict = entry.verdict === "validated" ? "" : `: ${VERDICTS[entry.verdict][0].toLowerCase()}`;
      return `${inWords(entry.kind)} at tier ${entry.tier}${verdict}`;
    }
    case "issuanceRefused":
      return `Issuance refused: ${inWords(entry.code).toLowerCase()}`;
    case "applicationClosed":
    case "credentialEnded":
      return `${inWords(entry.kind)}: ${inWords(entry.cause).toLowerCase()}`;
    case "actionDecided":
      if (entry.redeems) return entry.outcome === "ALLOW" ? "Grant redeemed" : "Grant refused";
      return entry.redeemed ? "Action allowed and redeemed" : `Action ${DECIDED[entry.outcome]}`;
    case "actionReviewed":
      return REVIEWS[entry.decision];
    case "actionReported":
      return `${inWords(entry.stage)} reported: ${entry.result}`;
    case "authorityDelegated":
      return `Authority delegated to ${shortId(entry.delegate)}`;
    case "authoritySuspended":
      return entry.agent ? `Suspended under ${entry.policy}` : `Policy stopped: ${entry.policy}`;
    case "authorityResumed":
      return entry.agent ? `Resumed under ${entry.policy}` : `Policy resumed: ${entry.policy}`;
    case "keyChanged":
      if (entry.change.to === entry.change.from) return "Next key committed to";
      return `Gate's key replaced by ${shortId(entry.change.to)}`;
    default:
      return inWords(entry.kind);
  }
}

/** The page that tells the rest. `agent` is whom it happened to. */
export function pageOf(entry: Entry, agent: string | undefined): string {
  if ("applicationId" in entry) return linkTo("application", entry.applicationId);
  if ("decisionId" in entry) return linkTo("action", entry.decisionId);
  if (entry.kind === "policyPublished")
    return `#/insight?${new URLSearchParams({ policy: `${entry.policy.id}/${entry.policy.version}` })}`;
  if (entry.kind === "keyChanged") return "#/ledger?topic=keys";
  if (entry.kind === "roleChanged") return "#/ledger?topic=roles";
  if (agent) return linkTo("agent", agent);
  return "policy" in entry ? `#/agents?${new URLSearchParams({ policy: entry.policy })}` : "#/agents";
}

/** The supervisor, relying party or agent that did it, where the entry names one. */
export function actorOf(entry: Entry): string | undefined {
  if ("supervisor" in entry) return entry.supervisor;
  if ("reporter" in entry) return entry.reporter;
  return "by" in entry ? entry.by : undefined;
}
