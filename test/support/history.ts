import { HOUR } from "../../src/crypto/time.js";
import { wrongOn } from "./treasury.js";

export const release = (agent, amount) => ({ agent, operation: "payment.release", params: { amount } });

/** Gives a gate an admission, an approved and redeemed payment whose outcome is unknown, a delegation and a revocation. */
export async function busyDay(gate) {
  const { supervisor, relyingParty } = gate;
  const admitted = await gate.admit();
  const action = release(admitted.agent, 6000);
  const escalated = await admitted.client.decide(action);
  await supervisor.review(escalated, "approve", "Checked the invoice.");
  const granted = await admitted.client.decide(action, { approval: escalated.decisionId });
  const redeemed = await relyingParty.redeem(granted.grant, action);
  await relyingParty.report(redeemed.decisionId, "execution", "unknown");

  const delegate = gate.newAgent();
  const expiresAt = new Date(gate.clock() + HOUR).toISOString();
  const { delegationId } = await admitted.client.delegate({
    delegate: delegate.did,
    scope: ["invoice.read"],
    expiresAt,
  });
  const delegated = await delegate.decide({ operation: "invoice.read" }, { delegation: delegationId });
  await admitted.client.withdraw(delegationId);

  const revoked = await gate.admit({ answer: wrongOn("refund") });
  await supervisor.revoke(revoked, "Left its scope.");
  return { admitted, action, escalated, granted, redeemed, delegationId, delegated, revoked };
}
