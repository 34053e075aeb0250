import { digest } from "../../crypto/digest.js";
import { type ApprovalStatement, differingTerm } from "../approval.js";
import type { SignedStatus } from "../bundle.js";
import { ensure, type Known, part, unknown } from "./checklist.js";
import { statementShape } from "./shapes.js";
import { signedBy } from "./signatures.js";

/** Whether the bundle holds a signature of the supervisor's that can be checked offline. */
export function hasStatement(status?: SignedStatus, supervisor = ""): boolean {
  return status?.approval !== undefined && supervisor.startsWith("did:key:");
}

export function isTrustedSupervisor({ supervisor }: Known<"supervisor">, trusted: string[]): void {
  ensure(trusted.includes(supervisor), `the approver is ${supervisor}`);
}

export async function signedBySupervisor({
  credential,
  entries,
  supervisor,
  status,
  keys,
}: Known<"credential" | "entries" | "supervisor" | "status" | "keys">): Promise<void> {
  if (status.approval === undefined)
    throw unknown("the bundle holds no statement from the supervisor, so the approval rests on the gate's word");
  const statement = part<ApprovalStatement>(status.approval, "status.approval", statementShape);
  await signedBy(supervisor, statement, statement.proof, "the supervisor's proof");
  ensure(keys.has(statement.gate), "the supervisor signed for another gate");
  const { id, applicationId, policy, policyVersion, policyDigest, verdict, tier, scope } = credential.credentialSubject;
  const differing = differingTerm(statement, {
    ...{ applicationId, agent: id, policy, policyVersion, policyDigest, verdict, tier, scope },
    understanding: digest(entries.understanding),
  });
  ensure(!differing, `the supervisor signed for another ${differing}`);
  ensure(
    Date.parse(credential.validFrom) <= Date.parse(statement.issueBy),
    `the approval had lapsed at ${statement.issueBy}, before the credential began`,
  );
}
