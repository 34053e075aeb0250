// What running totals add to a decision, and whether that grows with the number of actions in their window.
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { ceremonies, decisions, newTally } from "./workloads.mjs";

export const TOTALS_POLICY = {
  folder: fileURLToPath(new URL("totals", import.meta.url)),
  policyRef: "totals/1.0",
  answer: () => "ALLOW",
};

const SMALL_WINDOW = 100;

/** Both windows are in one ledger, as the totals of different accounts. */
export async function historyRows(gate, largeWindow, requests) {
  const agents = await ceremonies(gate, newTally(), 100, gate.policy);
  const pay = (tally, count, accounts, operation = "payment.release") =>
    decisions(gate, tally, count, agents, (i) => ({
      operation,
      params: { amount: 120.5, account: accounts[i % accounts.length] },
    }));
  for (let filled = 0; filled < largeWindow; filled += requests) await pay(newTally(), requests, ["large"]);

  // Each round takes new accounts from half of the small window to one and a half. Every row starts as warm.
  const newAccounts = () => Array.from({ length: requests / SMALL_WINDOW }, () => randomUUID());
  const row = (operation, accountsOf) => async (tally) => {
    const accounts = accountsOf();
    await pay(newTally(), requests / 2, accounts, operation);
    await pay(tally, requests, accounts, operation);
  };
  return {
    "decide with no total": row("payment.uncounted", newAccounts),
    "decide with two totals": row("payment.release", newAccounts),
    ...(largeWindow && { "decide with two totals, large": row("payment.release", () => ["large"]) }),
  };
}
