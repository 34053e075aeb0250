import type { ASTNode } from "@marcbachmann/cel-js";
import type { Expression } from "../../policy/cel/expression.js";
import { normalisePath } from "../../policy/cel/paths.js";
import { callAt, constantsAt, literalOf, type Visit } from "../../policy/cel/syntax.js";
import { parseAnyInstant, parseCelDuration, zoneNamed } from "../../policy/cel/time.js";
import { isCalendarField } from "../../policy/cel/time-functions.js";
import type { Mistake } from "../../policy/faults/expressions.js";

/** Text in a condition that cannot mean what its author meant. */
export function literalWarnings(condition: Expression): Mistake[] {
  return condition.tree.nodes.flatMap(
    (use) => unusableArgument(condition, use.node) ?? unreachableValues(condition, use),
  );
}

/** Rules see paths and host names in one spelling only. */
function unreachableValues({ tree, types }: Expression, use: Visit): Mistake[] {
  if (!["==", "!=", "in"].includes(use.parent?.op ?? "")) return [];
  const isHost = callAt(use.node)?.name === "host";
  if (!isHost && tree.schemaAt(use.node, types)?.format !== "path") return [];
  return (constantsAt(use) ?? []).flatMap((text) => {
    if (typeof text !== "string") return [];
    const seen = isHost ? text.toLowerCase() : normalisePath(text);
    const message = `compares ${isHost ? "a host name" : "a path"} with "${text}", which it can never be`;
    return seen === text ? [] : { message, fix: seen ? `write "${seen}"` : "write an absolute path" };
  });
}

function unusableArgument({ tree, types }: Expression, node: ASTNode): Mistake | undefined {
  const { name = "", args = [] } = callAt(node) ?? {};
  const text = args.map(literalOf).at(-1);
  if (typeof text !== "string") return undefined;
  const refused = (why: string, fix: string): Mistake => ({ message: `gives ${name}() "${text}", ${why}`, fix });
  if (name === "timestamp" && !parseAnyInstant(text)) {
    return refused("which is not a time", "write it like 2030-01-31T09:00:00Z");
  }
  if (name === "duration" && !parseCelDuration(text)) return refused("which is not a duration", "write it like 1h30m");
  if (isCalendarField(name) && !zoneNamed(text)) {
    return refused("which is not a time zone", "write it like Europe/Berlin");
  }
  if (name === "matches" && text.includes("\b")) {
    return {
      message: "gives matches() a backspace, which is what \\b means in CEL",
      fix: 'write r"\\b" for a word boundary',
    };
  }
  if (name !== "glob") return undefined;
  if (/\[.+\]|^!/.test(text)) return refused("where [ ] and ! stand for themselves", "use {a,b}, or matches()");
  if (/\{[^{}]*, /.test(text)) return refused("where the space after a comma is part of the name", "remove it");
  if (/\{[^{},]*\}/.test(text)) return refused("where braces with no comma stand for themselves", "remove them");
  if (/[^/{,]\*\*|\*\*[^/},]/.test(text))
    return refused("where ** stays within one name", 'write "**/*" to cross folders');
  const isPath = tree.schemaAt(args[0] as ASTNode, types)?.format === "path";
  if (!isPath) return undefined;
  if (!/^(\/|\*\*(\/|$)|\*\/|\{)/.test(text)) {
    return refused("which can never match an absolute path", 'start it with "/" or "**/"');
  }
  return /.\/$/.test(text)
    ? refused("which can never match, as no path ends in a slash", 'end it with "/**"')
    : undefined;
}
