import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { AMOUNTS, escalatingRules, MAX_ATTEMPTS, MAX_PAID, MAX_READS } from "./rules/terms.js";

const treasury = parse(readFileSync(new URL("../fixtures/policies/treasury/policy.yaml", import.meta.url), "utf8"));

const TRANSFER = "payment.transfer";
const transfer = (amount, more) => ({ operation: TRANSFER, params: { amount, ...more } });

export const ACTS = {
  read: { operation: "invoice.read" },
  pay: transfer(AMOUNTS.pay),
  paySpelt: transfer(AMOUNTS.paySpelt, { currency: "USD" }),
  payLarge: transfer(AMOUNTS.payLarge),
  payHuge: transfer(AMOUNTS.payHuge),
  cheque: { operation: "cheque.write" },
  sandbox: { operation: "sandbox.try" },
};

/** What a version adds to the treasury policy. No scenario reads it, so the exam stays the same. */
export function policyFor(version) {
  const { number, movedScopes, sharedTotal } = version;
  const common = ["invoice.read", "payment.*"];
  const examined = [...common, "data.*", "price.cut"];
  const escalations = escalatingRules(version, "payHuge").map(({ id, above, approvals }) =>
    parse(
      `{ id: ${id}, action: ${TRANSFER}, when: params.amount > ${above}, then: ESCALATE, approvals: ${approvals} }`,
    ),
  );
  const caps = parse(`
    - { id: paid, action: ${TRANSFER}, when: history.paid + params.amount > ${MAX_PAID}, then: DENY }
    - { id: reads, action: invoice.read, when: history.reads >= ${MAX_READS}, then: DENY }`);
  return {
    version: `${number}.0`,
    maxAttempts: MAX_ATTEMPTS,
    suspensionList: true,
    tiers: [
      treasury.tiers[0],
      { ...treasury.tiers[1], scope: movedScopes ? common : ["invoice.read"] },
      { ...treasury.tiers[2], scope: [...examined, "wire.send", ...(movedScopes ? [] : ["cheque.write"])] },
    ],
    actions: {
      ...treasury.actions,
      [TRANSFER]: { params: { amount: "number", currency: { type: "string", default: "USD" } } },
    },
    history: {
      paid: {
        of: TRANSFER,
        sum: "params.amount",
        per: sharedTotal ? [] : ["agent"],
        within: sharedTotal ? "2h" : "1h",
      },
      reads: { of: "invoice.read", within: "1h" },
    },
    rules: [...treasury.rules, ...escalations, ...caps],
  };
}
