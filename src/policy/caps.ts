import type { ASTNode } from "@marcbachmann/cel-js";
import { withinBudget } from "./cel/budget.js";
import type { Bindings } from "./cel/evaluation.js";
import { Expression } from "./cel/expression.js";
import { decimalText } from "./cel/numbers.js";
import { sourceOf } from "./cel/print.js";
import { isTotal, visit } from "./cel/syntax.js";
import { isNumber } from "./cel/values.js";

/** Decimal text. `reached` is absent when the bindings do not give it. */
export interface Cap {
  limit: string;
  reached?: string;
}

/**
 * The upper limits that a condition puts on a total, as in `history.paid + params.amount > 5000`. They are for people
 * to read, and decide nothing, so a condition of any subtler form has none.
 */
export function capsOn(total: string, condition: Expression, bindings: Bindings): Cap[] {
  const numberAt = (node: ASTNode): string | undefined => {
    const expression = new Expression(sourceOf(node), condition.types, "number");
    const result = withinBudget((budget) => expression.evaluate(bindings, budget)) ?? null;
    return isNumber(result) ? decimalText(result) : undefined;
  };
  const readsTotal = (node: ASTNode): boolean => visit(node).some(({ variable = "" }) => isTotal(variable));
  return inequalitiesIn(condition.tree.root).flatMap(([greater, lesser]) => {
    const isCapped = termsOf(greater).some((term) => condition.tree.at(term).variable === `history.${total}`);
    const limit = isCapped && !readsTotal(lesser) ? numberAt(lesser) : undefined;
    return limit === undefined ? [] : [{ limit, reached: numberAt(greater) }];
  });
}

function inequalitiesIn(node: ASTNode): [greater: ASTNode, lesser: ASTNode][] {
  if (node.op === "&&" || node.op === "||") return node.args.flatMap(inequalitiesIn);
  if (node.op === ">" || node.op === ">=") return [node.args];
  return node.op === "<" || node.op === "<=" ? [[node.args[1], node.args[0]]] : [];
}

const termsOf = (node: ASTNode): ASTNode[] => (node.op === "+" ? node.args.flatMap(termsOf) : [node]);
