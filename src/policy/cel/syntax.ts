import type { ASTNode } from "@marcbachmann/cel-js";
import type { Scalar } from "../../signals/input.js";
import { LOOPS } from "./loops.js";

/** Something that an expression reads, spelt `params.amount`, `signals.risk`, `history.paid` or `tier`. */
export type Variable = string;

/** Each holds one variable for each name that the policy declares. */
export const VARIABLE_GROUPS = ["params", "signals", "history"];
export const SINGLE_VARIABLES = ["target", "resource", "tier", "agent", "operation", "now"];

export const isParam = (variable: Variable): boolean => variable.startsWith("params.");
export const isSignal = (variable: Variable): boolean => variable.startsWith("signals.");
export const isTotal = (variable: Variable): boolean => variable.startsWith("history.");
export const nameOf = (variable: Variable): string => variable.slice(variable.indexOf(".") + 1);

/** A name that a loop or `cel.bind` introduces. */
export interface Local {
  name: string;
  /** A loop's list, or the value that is bound. */
  source: ASTNode;
  isItem: boolean;
}

export interface Visit {
  node: ASTNode;
  parent?: ASTNode;
  /** Set when the node reads a variable. Its insides are then not visited. */
  variable?: Variable;
  /** Set when the node is a local name. */
  local?: Local;
}

/** Every node of a CEL expression, parents first. */
export function visit(node: ASTNode, parent?: ASTNode, locals: Local[] = []): Visit[] {
  const localAt = ({ op, args }: ASTNode): Local | undefined =>
    op === "id" ? locals.findLast(({ name }) => name === args) : undefined;
  const variable = variableAt(node, (each) => each.op === "id" && !localAt(each));
  if (variable) return [{ node, parent, variable }];
  const introduced = localOf(node);
  const children = childrenOf(node).flatMap((child) =>
    visit(child, node, introduced && child !== introduced.source ? [...locals, introduced] : locals),
  );
  return [{ node, parent, local: localAt(node) }, ...children];
}

function localOf(node: ASTNode): Local | undefined {
  if (node.op !== "rcall") return undefined;
  const [method, receiver, [first, second]] = node.args;
  if (first?.op !== "id" || !second) return undefined;
  if (LOOPS.has(method)) return { name: first.args, source: receiver, isItem: true };
  return method === "bind" ? { name: first.args, source: second, isItem: false } : undefined;
}

function variableAt(node: ASTNode, isFreeName: (node: ASTNode) => boolean): Variable | undefined {
  if (isFreeName(node)) return SINGLE_VARIABLES.find((name) => name === node.args);
  const { owner, key } = accessAt(node) ?? {};
  const group = owner && isFreeName(owner) ? VARIABLE_GROUPS.find((name) => name === owner.args) : undefined;
  return group && key !== undefined ? `${group}.${key}` : undefined;
}

/** The parts of `owner.key` or `owner[key]`. A key that is computed is left out. */
export function accessAt(node: ASTNode): { owner: ASTNode; key: Scalar | undefined } | undefined {
  if (node.op !== "." && node.op !== "[]") return undefined;
  const [owner, key] = node.args;
  return { owner, key: typeof key === "string" ? key : literalOf(key) };
}

/** The parts of `name(a, b)` or `a.name(b)`. A method's receiver is its first argument. */
export function callAt(node: ASTNode): { name: string; args: ASTNode[] } | undefined {
  if (node.op === "call") return { name: node.args[0], args: node.args[1] };
  return node.op === "rcall" ? { name: node.args[0], args: [node.args[1], ...node.args[2]] } : undefined;
}

export function isDeeperThan(limit: number, node: ASTNode): boolean {
  return limit === 0 || childrenOf(node).some((child) => isDeeperThan(limit - 1, child));
}

export function childrenOf({ op, args }: ASTNode): ASTNode[] {
  return op === "value" ? [] : ([args as unknown].flat(3).filter((part) => typeof part === "object") as ASTNode[]);
}

/** The parser has three kinds of number, and holds an unsigned one in an object. */
export function isNumberLiteral({ op, args }: ASTNode): boolean {
  return op === "value" && ["number", "bigint"].includes(typeof args?.valueOf());
}

export function literalOf(node: ASTNode): Scalar | undefined {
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

/** The constants that this use of a variable is tested against, or nothing if it takes part in anything subtler. */
export function constantsAt({ node, parent }: Visit): Scalar[] | undefined {
  if (!parent || ["&&", "||", "!_"].includes(parent.op) || (parent.op === "?:" && parent.args[0] === node))
    return [true];
  const constants = comparedIn(parent).map(([left, right]) => literalOf(left === node ? right : left));
  return constants.length > 0 && constants.every((constant) => constant !== undefined) ? constants : undefined;
}
