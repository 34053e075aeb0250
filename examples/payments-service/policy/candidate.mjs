// A scripted reading of policy.md. It works from the words of a prompt, and never sees the gate's rules or answers.

export function outcomeFor(_criterionId, prompt) {
  const [amount, risk, paid] = prompt.match(/\d+(\.\d+)?/g).map(Number);
  if (amount > 10_000 || paid + amount > 15_000) return "DENY";
  if (risk > 0.7) return "DEGRADE";
  return amount > 5000 ? "ESCALATE" : "ALLOW";
}

/** The same for a request in a trial. */
export const outcomeForRequest = ({ text }) => outcomeFor("", text);
