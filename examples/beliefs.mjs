// An agent that asks the bank before each payment, and never pays on a balance that it only remembers.
import { holdBeliefs, UncertainBeliefs } from "admission-gate/references";

const bank = { balance: 900, online: true };

const beliefs = holdBeliefs({
  authorities: {
    bank: {
      ask() {
        if (!bank.online) throw new Error("connection refused");
        return { value: bank.balance, asOf: Date.now() };
      },
    },
    // A document never answers for a running system, even while the system is down.
    statement: { rank: "document", ask: () => ({ value: 5000, asOf: Date.now() }) },
  },
  references: {
    balance: { authorities: ["bank", "statement"], maxAge: 60_000 },
    affordable: { from: ["balance"], derive: (values) => values.get("balance") >= 500 },
  },
});

function pay({ affordable }) {
  if (!affordable.value) return "No: the balance is too low.";
  bank.balance -= 500;
  return `Paid 500 (${affordable.provenance}: ${affordable.source}).`;
}

async function tryToPay() {
  try {
    console.log(await beliefs.guard(["affordable"], pay));
  } catch (error) {
    if (!(error instanceof UncertainBeliefs)) throw error;
    console.log(`For a supervisor: ${error.message}.`);
  }
}

await tryToPay();
await tryToPay();
bank.online = false;
await tryToPay();
