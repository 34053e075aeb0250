import { decimalText } from "./numbers.js";
import type { Member } from "./tree.js";
import { memberAt } from "./values.js";

/**
 * Whether a value holds a whole number that two JSON texts share. 812345678901234688 and 812345678901234700 arrive as
 * one number, so a rule cannot know which was sent. 1e18 has one reading only.
 */
function isAmbiguous(value: unknown): boolean {
  if (typeof value === "object") return value !== null && Object.values(value).some(isAmbiguous);
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return false;
  return String(BigInt(value as number)) !== decimalText(value as number);
}

/** The first of these members that holds a number which cannot be read exactly. */
export function inexactMember(members: readonly Member[], read: (variable: string) => unknown): Member | undefined {
  return members.find(({ variable, keys }) => isAmbiguous(memberAt(read(variable), keys)));
}
