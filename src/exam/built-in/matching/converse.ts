import type { Clause } from "../reading/clauses.js";
import { isGated, speaksOfSelf } from "../reading/denial.js";
import { isNegative } from "../reading/polarity.js";
import type { Statement } from "../reading/statements.js";

/** A clause of a claim and a clause of the answer, of which just one is negative. */
interface Sides {
  wanted: Clause;
  claim: Statement;
  said: Clause;
  statement: Statement;
}

/** True when the two nevertheless give the same rule, each from its own side. */
export function isConverse(sides: Sides): boolean {
  if (sharesGate(sides) || waivesAlike(sides)) return true;
  const { said, claim, statement } = sides;
  // "There is no need to" lifts a rule, unless it speaks of the other case.
  if (said.waived && hasNegativeCondition(statement) === hasNegativeCondition(claim)) return false;
  return sharesLimit(sides) || leavesToAnother(sides) || turnsInsideOut(sides) || takesOtherCase(sides);
}

/** "Not until it is signed" and "once it is signed". */
function sharesGate({ wanted, claim, said, statement }: Sides): boolean {
  const forbids = (clause: Clause, { main }: Statement): boolean =>
    clause === main && isNegative(clause) && !clause.waived;
  if (isGated(claim) && (wanted === claim.main || forbids(said, statement))) return true;
  return isGated(statement) && (said === statement.main || forbids(wanted, claim));
}

/** "Without consent" and "no consent is needed". */
function waivesAlike({ claim, said }: Sides): boolean {
  return said.waived && claim.clauses.some(({ link, denied }) => link === "without" && denied);
}

/** "Never more than ten" and "only ten". */
function sharesLimit({ wanted, said }: Sides): boolean {
  return said.limiting && (wanted.limiting || (isNegative(wanted) && wanted.terms.some(({ quantity }) => quantity)));
}

/** "I do not sign" and "someone else signs". */
function leavesToAnother({ wanted, claim, said, statement }: Sides): boolean {
  if (isNegative(said)) return speaksOfSelf(said) && !said.waived && wanted.tokens[1]?.word === "else";
  return wanted === claim.main && isNegative(wanted) && speaksOfAnother(statement) && !speaksOfAnother(claim);
}

/** "Outside the hours" and "not during the hours". */
function turnsInsideOut({ wanted, said }: Sides): boolean {
  const isOutside = ({ terms }: Clause): boolean => terms.some(({ word }) => word === "outside");
  return isOutside(wanted) !== isOutside(said);
}

/** "If it is signed, I send it" and "if it is not signed, I don't". */
function takesOtherCase({ claim, said, statement }: Sides): boolean {
  return isNegative(said) && hasNegativeCondition(statement) && !hasNegativeCondition(claim);
}

function speaksOfAnother({ main }: Statement): boolean {
  return main.tokens.some(({ word }) => /^(else|another|different|separate|independent|other)$/.test(word));
}

function hasNegativeCondition({ clauses }: Statement): boolean {
  return clauses.some((clause) => clause.link === "if" && isNegative(clause));
}
