import type { VNode } from "preact";
import type { Entry } from "../../../evidence/entries.js";
import { scoreText } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { DownloadBundle } from "../../parts/credential-actions.js";
import { inWords, ShortId } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import type { CheckedEntry } from "./check.js";

export function EntryRow({ index, digest, entry }: CheckedEntry): VNode {
  return (
    <tr>
      <td>
        <strong>{entry ? describe(entry) : "Not proved to be what was signed"}</strong>
        <small>Entry {index}</small>
      </td>
      <td>
        <div class="line">
          {entry && <Subject entry={entry} />}
          {entry?.kind === "credentialIssued" && <DownloadBundle credentialId={entry.credentialId} class="quiet" />}
        </div>
      </td>
      <td>
        <Badge of={entry ? ["Verified", "good"] : ["Does not verify", "bad"]} />
      </td>
      <td class="muted">
        <ShortId id={digest} />
      </td>
      <td>{entry && <Time at={entry.at} />}</td>
    </tr>
  );
}

const REVIEWS = { approve: "Action approved", deny: "Action denied", withdraw: "Approval withdrawn" };

function describe(entry: Entry): string {
  switch (entry.kind) {
    case "understandingGate":
      return `Exam ${entry.passed ? "passed" : "failed"}, ${scoreText(entry.score)}`;
    case "supervisorGate":
      return `Application ${entry.passed ? "approved" : "denied"}`;
    case "applicationClosed":
    case "credentialEnded":
      return `${inWords(entry.kind)}: ${inWords(entry.cause).toLowerCase()}`;
    case "actionDecided":
      return `${entry.redeems ? "Grant presented" : "Action decided"}: ${entry.outcome}`;
    case "actionReviewed":
      return REVIEWS[entry.decision];
    case "actionReported":
      return `${inWords(entry.stage)} reported: ${entry.result}`;
    default:
      return inWords(entry.kind);
  }
}

function Subject({ entry }: { entry: Entry }): VNode {
  const link = (screen: string, id: string): VNode => (
    <a href={linkTo(screen, id)}>
      <ShortId id={id} />
    </a>
  );
  if ("applicationId" in entry) return link("application", entry.applicationId);
  if (entry.kind === "authoritySuspended" || entry.kind === "authorityResumed")
    return entry.agent ? link("agent", entry.agent) : <span>{`All agents under ${entry.policy}`}</span>;
  if ("agent" in entry) return link("agent", entry.agent);
  if ("delegator" in entry) return link("agent", entry.delegator);
  if (entry.kind === "actionReviewed") return link("escalation", entry.decisionId);
  if (entry.kind === "policyPublished") return <span>{`${entry.policy.id} ${entry.policy.version}`}</span>;
  return <ShortId id={"decisionId" in entry ? entry.decisionId : entry.delegationId} />;
}
