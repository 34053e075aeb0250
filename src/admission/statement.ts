import { verifyProof } from "../crypto/proof.js";
import { APPROVAL_LIFETIME, type ApprovalStatement, differingTerm } from "../evidence/approval.js";
import { statementShape } from "../evidence/checks/shapes.js";
import type { Gate } from "../gate/gate.js";
import type { Request } from "../gate/handler.js";
import { scopeOf, type Tier } from "../policy/scope.js";
import { ourExt } from "../protocol/catalogue.js";
import { errorsOf, TaskError } from "../protocol/errors.js";
import type { ApplicationRow } from "../store/schema.js";

// A statement goes into every bundle of its credential, so one that a verifier would refuse is refused here.

export const statementInvalid = (problem: string): Error =>
  errorsOf<"statementInvalid">("agent-admission/approve")("statementInvalid", `The statement ${problem}.`);

/** The statement that an approval carries, once its form and signature hold. Released clients send none. */
export async function statementIn(request: Request<"approve">, gate: Gate): Promise<ApprovalStatement | undefined> {
  const { payload, sender, document, receivedAt: now } = request;
  const statement = ourExt(payload).statement as ApprovalStatement | undefined;
  if (statement === undefined) return undefined;
  if (payload.decision !== "approve") throw statementInvalid("of approval came with a denial");
  const [issue] = statementShape.safeParse(statement).error?.issues ?? [];
  if (issue) throw statementInvalid(issue.path.length > 0 ? `has a wrong ${issue.path.join(".")}` : "has a wrong form");
  if (statement.gate !== document.recipient) throw statementInvalid("names another gate");
  const expected = { signer: sender, now, purpose: "assertionMethod" as const };
  const result = await verifyProof(statement, statement.proof, expected, gate.verifier);
  if (result.state === "indeterminate") throw new TaskError("unavailable", "Your keys could not be obtained.");
  if (result.state === "invalid") throw statementInvalid(`is not signed by you: ${result.reason}`);
  return statement;
}

/** Why a statement does not cover all that approving this application now would issue, if it does not. */
export function mismatchOf(
  statement: ApprovalStatement,
  application: ApplicationRow,
  policy: { digest: string; tiers: readonly Tier[] },
  now: number,
): string | undefined {
  const { id, agent, policy_id, policy_version, understanding_entry, passed, verdict, tier } = application;
  if (!passed || !understanding_entry || !verdict || verdict === "blocked" || tier === null)
    return "approves an application for which nothing can be issued";
  const differing = differingTerm(statement, {
    ...{ applicationId: id, agent, policy: policy_id, policyVersion: policy_version, policyDigest: policy.digest },
    ...{ understanding: understanding_entry, verdict, tier, scope: scopeOf(policy.tiers, tier) },
  });
  if (differing) return `names another ${differing} than the application's`;
  return Date.parse(statement.issueBy) >= now + APPROVAL_LIFETIME ? undefined : "has an issueBy under seven days away";
}
