// A costly tool behind `guardTool`, as an agent would call it.
import { guardTool } from "../../../dist/index.js";
import { CONNECTIONS } from "./server.mjs";
import { ceremonies, newTally, relyingParty } from "./workloads.mjs";

const guarded = ({ url, did }, signer, tool) =>
  guardTool("payment.release", tool, { url, gate: did, signer, relyingParty });

/** Every call is a different action, or it would wait for the last one like it. */
let calls = 0;
const nextPayment = () => ({ amount: 1 + ++calls / 1e6 });

export async function guardedCalls(gate, count) {
  const agents = await ceremonies(gate, newTally(), CONNECTIONS, gate.policy);
  const tools = agents.map((signer) => guarded(gate, signer, () => "paid"));
  // An agent's next call waits for the report on its last, so each caller keeps to one agent.
  return (tally) => gate.measure(tally, count, (_, caller) => tools[caller](nextPayment()));
}

/** Counted by the gate, for a tool that has been called before. */
export async function exchangesOfCall(gate) {
  const answered = async () => {
    const metrics = await (await fetch(`${gate.url}/metrics`)).text();
    return [...metrics.matchAll(/^admission_gate_tasks_total\{.*\} (\d+)/gm)].reduce(
      (sum, [, n]) => sum + Number(n),
      0,
    );
  };
  const [agent] = await ceremonies(gate, newTally(), 1, gate.policy);
  const tool = guarded(gate, agent, answered);
  await tool(nextPayment());
  const [before, during, after] = [await answered(), await tool(nextPayment()), await answered()];
  return { all: after - before, beforeHandler: during - before };
}
