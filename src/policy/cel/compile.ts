import type { ASTNode } from "@marcbachmann/cel-js";
import type { Budget } from "./budget.js";
import {
  type Bindings,
  binary,
  bind,
  choice,
  constant,
  logical,
  mapOf,
  type Run,
  read,
  repeat,
  strict,
} from "./evaluation.js";
import { functionNamed } from "./functions.js";
import { LOOPS } from "./loops.js";
import { parseExact } from "./numbers.js";
import { not, OPERATORS, type Operator } from "./operators.js";
import { Patterns } from "./patterns.js";
import { accessAt, callAt, isNumberLiteral, visit } from "./syntax.js";
import type { Tree, VariableTypes } from "./tree.js";
import { FAILED, isMap, type Result, TypeName, type Value } from "./values.js";

const TYPE_NAMES = new Map<string, Value>([
  ["double", new TypeName("number")],
  ...(["int", "uint", "string", "bool", "list", "map", "bytes", "type"] as const).map(
    (kind) => [kind, new TypeName(kind)] as const,
  ),
  ["null_type", new TypeName("null")],
  ["google", { protobuf: { Timestamp: new TypeName("timestamp"), Duration: new TypeName("duration") } }],
]);

/**
 * Turns an expression into a function. The library's own evaluator is not used, because it counts in binary, has no
 * bound on its work, and takes a comparison of two types to be false.
 */
export function compile(tree: Tree, types: VariableTypes): (bindings: Bindings, budget: Budget) => Result {
  const patterns = new Patterns(new Set(tree.nodes.map(({ node }) => node.op === "value" && node.args)));

  function build(node: ASTNode): Run {
    const { variable, local } = tree.at(node);
    if (variable) return read(variable);
    if (local) return ({ locals }) => locals?.get(local) as Value;
    switch (node.op) {
      case "value":
        return constant(isNumberLiteral(node) ? numberAt(node) : (node.args as Value));
      case "id":
        return constant(TYPE_NAMES.get(node.args));
      case "list":
        return strict(node.args.map(build), (items) => items);
      case "map":
        return strict(node.args.flat().map(build), mapOf);
      case "!_":
        return strict([build(node.args)], ([operand = null]) => not(operand));
      case "-_":
        return binary(OPERATORS["-"], constant(0), build(node.args));
      case "&&":
      case "||":
        return logical(node.op === "||", build(node.args[0]), build(node.args[1]));
      case "?:":
        return choice(build(node.args[0]), build(node.args[1]), build(node.args[2]));
      case ".":
        return binary(OPERATORS["[]"], build(node.args[0]), constant(node.args[1]));
      case ".?":
      case "[?]":
        return constant(undefined);
      case "call":
      case "rcall":
        return buildCall(node);
      default: {
        const mixed = node.args.some((operand) => tree.isMixed(operand, types));
        return binary(OPERATORS[node.op], build(node.args[0]), build(node.args[1]), mixed);
      }
    }
  }

  function buildCall(node: ASTNode): Run {
    const { name, args } = callAt(node) as { name: string; args: [ASTNode, ...ASTNode[]] };
    const [first, second, ...rest] = args;
    if (name === "has") return buildHas(first);
    const local = second && tree.at(second).local;
    const loop = LOOPS.get(name);
    if (local && loop)
      return repeat(loop, local, build(first), rest.map(build), rest.flatMap((each) => visit(each)).length);
    if (local && name === "bind") return bind(local, ...(rest.map(build) as [Run, Run]));
    const call = functionNamed(name, args.length, node.op === "rcall");
    return strict(args.map(build), call);
  }

  function buildHas(node: ASTNode): Run {
    const { variable } = tree.at(node);
    if (variable) return ({ bindings }) => (bindings.has(variable) ? bindings.get(variable) !== undefined : FAILED);
    const key = node.op === "[]" ? build(node.args[1]) : constant(accessAt(node)?.key);
    return binary(hasMember, build((node.args as [ASTNode])[0]), key);
  }

  const run = build(tree.root);
  return (bindings, budget) => run({ bindings, budget, patterns, locals: undefined });
}

/** From the text, since the parser has already rounded a long fraction. */
function numberAt({ args, input, start, end }: ASTNode): Value | undefined {
  return parseExact(typeof args === "number" ? input.slice(start, end) : String(args));
}

const hasMember: Operator = (owner, key, budget) => (isMap(owner) ? OPERATORS.in(key, owner, budget, false) : FAILED);
