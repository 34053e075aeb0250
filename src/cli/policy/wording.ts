import { adviceOf, type Problem, placeOf } from "../../policy/problems.js";
import type { Ruling } from "../../policy/rules.js";
import type { Line, Span } from "../output.js";

export function finding(severity: Span, problem: Problem): Line {
  return [`${placeOf(problem)}: `, severity, `: ${adviceOf(problem)}`];
}

/** Why the rules gave their outcome, in a few words. */
export function causeOf({ reason, rule, detail }: Pick<Ruling, "reason" | "rule" | "detail">): string {
  switch (reason) {
    case "allowed":
      return "no rule restricts it";
    case "outOfScope":
      return "out of scope";
    case "invalidParams":
      return detail ?? "invalid parameters";
    case "rule":
      return `rule ${rule}`;
    case "ruleNotEvaluated":
      return `rule ${rule} cannot be evaluated`;
  }
}
