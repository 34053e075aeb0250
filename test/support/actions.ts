export const pay = ({ agent }, amount, target = "invoice-1") => ({
  agent,
  operation: "payment.release",
  target,
  params: { amount },
});
export const wire = ({ agent }) => ({ agent, operation: "wire.send" });
export const read = ({ agent }) => ({ agent, operation: "invoice.read" });

/** A decision in a few words, such as "DENY grantUsed". */
export async function gist(decision) {
  const { outcome, reason } = await decision;
  return `${outcome} ${reason}`;
}
