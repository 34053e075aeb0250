import type { ASTNode } from "@marcbachmann/cel-js";

export type Value = string | number | boolean;

/** Something that an expression reads, spelt `params.amount`, `signals.risk`, `target` or `tier`. */
export type Fact = string;

export const paramFact = (name: string): Fact => `params.${name}`;
export const signalFact = (name: string): Fact => `signals.${name}`;
export const isParam = (fact: Fact): boolean => fact.startsWith("params.");
export const isSignal = (fact: Fact): boolean => fact.startsWith("signals.");
export const nameOf = (fact: Fact): string => fact.slice(fact.indexOf(".") + 1);

export interface Visit {
  node: ASTNode;
  parent?: ASTNode;
  /** Set when the node reads a fact. Its insides are then not visited. */
  fact?: Fact;
}

/** Every node of a CEL expression, parents first. */
export function visit(node: ASTNode, parent?: ASTNode): Visit[] {
  const fact = factOf(node);
  const children = fact || node.op === "value" ? [] : [node.args as unknown].flat(3).filter(isNode);
  return [{ node, parent, fact }, ...children.flatMap((child) => visit(child, node))];
}

const isNode = (part: unknown): part is ASTNode => typeof part === "object" && part !== null;

function factOf(node: ASTNode): Fact | undefined {
  if (node.op === "id") return node.args === "target" || node.args === "tier" ? node.args : undefined;
  if (node.op !== "." && node.op !== "[]") return undefined;
  const [owner, key] = node.args;
  const name = typeof key === "string" ? key : literalOf(key);
  const isGroup = owner.op === "id" && (owner.args === "params" || owner.args === "signals");
  return isGroup && name !== undefined ? `${owner.args}.${name}` : undefined;
}

function literalOf(node: ASTNode): Value | undefined {
  if (node.op === "-_") {
    const magnitude = literalOf(node.args);
    return typeof magnitude === "number" ? -magnitude : undefined;
  }
  if (node.op !== "value" || typeof node.args === "object") return undefined;
  return typeof node.args === "bigint" ? Number(node.args) : node.args;
}

/** The pairs that a node compares: one for `a < b`, two for `a in [b, c]`. */
export function comparedIn(node: ASTNode): [ASTNode, ASTNode][] {
  if (node.op === "in") {
    const [member, list] = node.args;
    return list.op === "list" ? list.args.map((element) => [member, element]) : [];
  }
  return /^([<>]=?|[=!]=)$/.test(node.op) ? [node.args as [ASTNode, ASTNode]] : [];
}

/** The constants that this use of a fact is tested against, or nothing if it takes part in anything subtler. */
export function constantsAt({ node, parent }: Visit): Value[] | undefined {
  if (!parent || ["&&", "||", "!_"].includes(parent.op) || (parent.op === "?:" && parent.args[0] === node))
    return [true];
  const constants = comparedIn(parent).map(([left, right]) => literalOf(left === node ? right : left));
  return constants.length > 0 && constants.every((constant) => constant !== undefined) ? constants : undefined;
}
