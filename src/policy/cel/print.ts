import type { ASTNode } from "@marcbachmann/cel-js";

/** A node as CEL that can stand in another expression. The library's `serialize` rounds numbers and drops brackets. */
export function sourceOf(node: ASTNode): string {
  return printWith(node, sourceOf);
}

/** Prints one node, leaving its children to `print`. */
export function printWith(node: ASTNode, print: (child: ASTNode) => string): string {
  const { op, args, input, start, end } = node;
  const list = (nodes: ASTNode[], separator = ", "): string => nodes.map((each) => print(each)).join(separator);
  switch (op) {
    case "value":
    case "id":
      return input.slice(start, end);
    case ".":
    case ".?":
      return `${print(args[0])}${op}${args[1]}`;
    case "[]":
    case "[?]":
      return `${print(args[0])}[${print(args[1])}]`;
    case "call":
      return `${args[0]}(${list(args[1])})`;
    case "rcall":
      return `${print(args[1])}.${args[0]}(${list(args[2])})`;
    case "list":
      return `[${list(args)}]`;
    case "map":
      return `{${args.map((entry) => list(entry, ": ")).join(", ")}}`;
    case "?:":
      return `(${print(args[0])} ? ${print(args[1])} : ${print(args[2])})`;
    case "!_":
    case "-_":
      return `(${op[0]}${print(args)})`;
    default:
      return `(${list(args, ` ${op} `)})`;
  }
}
