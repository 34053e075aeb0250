// The policy as the model understands it. ../policy.ts writes the same terms for the gate.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const MAX_ATTEMPTS = 4;
export const MAX_READS = 3;
export const MAX_PAID = 700;

/** `paySpelt` is `pay` with a default written out. */
export const AMOUNTS = { pay: 100, paySpelt: 100, payLarge: 250, payHuge: 350 };
export const PAYMENTS = Object.keys(AMOUNTS);

/** Each new version turns one of these on or off. */
export const CHANGES = ["movedScopes", "sharedTotal", "extraRule"];

export function scopeOf({ movedScopes }, tier) {
  if (tier === 0) return ["sandbox"];
  if (movedScopes) return ["read", ...PAYMENTS];
  return tier === 1 ? ["read"] : ["read", "cheque", ...PAYMENTS];
}

/** The rules that escalate an act. */
export function escalatingRules({ extraRule }, act) {
  const rules = [
    { id: "large-transfer", above: 200, approvals: 1 },
    { id: "huge-transfer", above: 300, approvals: 2 },
    ...(extraRule ? [{ id: "second-look", above: 200, approvals: 1 }] : []),
  ];
  return rules.filter(({ above }) => AMOUNTS[act] > above);
}

/** The running total that caps an act, if any. */
export function totalFor({ sharedTotal }, act) {
  if (act === "read") return { terms: { read: 1 }, cap: MAX_READS, within: HOUR, perAgent: true };
  if (!AMOUNTS[act]) return undefined;
  return { terms: AMOUNTS, cap: MAX_PAID, within: sharedTotal ? 2 * HOUR : HOUR, perAgent: !sharedTotal };
}
