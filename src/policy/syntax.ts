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
  return [{ node, parent, fact }, ...(fact ? [] : childrenOf(node).flatMap((child) => visit(child, node)))];
}

export function isDeeperThan(limit: number, node: ASTNode): boolean {
  return limit === 0 || childrenOf(node).some((child) => isDeeperThan(limit - 1, child));
}

function childrenOf({ op, args }: ASTNode): ASTNode[] {
  return op === "value" ? [] : ([args as unknown].flat(3).filter((part) => typeof part === "object") as ASTNode[]);
}

function factOf(node: ASTNode): Fact | undefined {
  if (node.op === "id") return ["target", "tier", "agent", "operation"].includes(node.args) ? node.args : undefined;
  if (node.op !== "." && node.op !== "[]") return undefined;
  const [owner, key] = node.args;
  const name = typeof key === "string" ? key : literalOf(key);
  const isGroup =
    owner.op === "id" && (owner.args === "params" || owner.args === "signals" || owner.args === "history");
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

/** A node as CEL that can stand in another expression. The library's `serialize` rounds numbers and drops brackets. */
export function sourceOf(node: ASTNode): string {
  const { op, args, input, start, end } = node;
  const list = (nodes: ASTNode[]): string => nodes.map(sourceOf).join(", ");
  switch (op) {
    case "value":
    case "id":
      return input.slice(start, end);
    case ".":
    case ".?":
      return `${sourceOf(args[0])}${op}${args[1]}`;
    case "[]":
    case "[?]":
      return `${sourceOf(args[0])}[${sourceOf(args[1])}]`;
    case "call":
      return `${args[0]}(${list(args[1])})`;
    case "rcall":
      return `${sourceOf(args[1])}.${args[0]}(${list(args[2])})`;
    case "list":
      return `[${list(args)}]`;
    case "map":
      return `{${args.map((entry) => entry.map(sourceOf).join(": ")).join(", ")}}`;
    case "?:":
      return `(${sourceOf(args[0])} ? ${sourceOf(args[1])} : ${sourceOf(args[2])})`;
    case "!_":
    case "-_":
      return `(${op[0]}${sourceOf(args)})`;
    default:
      return `(${args.map(sourceOf).join(` ${op} `)})`;
  }
}
