import { isScalar } from "yaml";
import { nameOf, type Path } from "./problems.js";
import {
  type Entry,
  endOf,
  endsSentence,
  holdsSentences,
  type Misreading,
  startOf,
  unquotedText,
} from "./yaml-nodes.js";

/** A name such as `policy.md`, or a condition whose quotes are all closed. */
const CODE = /^\w+[./:_-]\S*\w$|^(?=.*(?:[<>=&|]|\w\())(?:[^"']|"[^"]*"|'[^']*')*$/;
const UNFINISHED = /\b(a|an|the|of|to|in|on|by|with|for|and|or|your|its)$/;

/** Text that ends at a `#` which was probably part of it. */
export function* cutAtComment({ node, path, parent }: Entry, text: string): Generator<Misreading> {
  if (!isScalar(node) || node.type?.startsWith("QUOTE") || !parent) return;
  const value = node.source?.trimEnd() ?? "";
  const comment = commentAt(text, unquotedText(node) === "" ? startOf(node) : endOf(node));
  if (!comment) return;
  const column = columnOf(text, comment.offset);
  const isOwnLine = text.slice(comment.offset - column, comment.offset).trim() === "";
  if (isOwnLine && column <= columnOf(text, startOf(parent))) return;

  const isSetApart = !isOwnLine && text.startsWith("  ", comment.offset - 2);
  if (!continues(value, comment.text, path, isSetApart)) return;
  yield {
    node,
    offset: comment.offset,
    message: `${nameOf(path)} is cut short at "#", which starts a comment`,
    fix: "put the whole text in quotes, or close the quotes before a real comment",
    typed: `${value} ${comment.text}`.trim(),
  };
}

/** Any comment that touches a value. For text of which no word may be lost. */
export function* anyComment({ node, path, key }: Entry, text: string): Generator<Misreading> {
  const contentStart = isScalar(node) && node.type?.startsWith("BLOCK") ? text.indexOf("\n", startOf(node)) : 0;
  const opening = key ? text.slice(endOf(key), Math.max(startOf(node), contentStart)) : "";
  const offset =
    key && opening.includes("#") ? endOf(key) + opening.indexOf("#") : commentAt(text, endOf(node))?.offset;
  if (offset === undefined) return;
  yield {
    node,
    offset,
    message: `${nameOf(path)} would lose the text from "#" on, which YAML reads as a comment`,
    fix: `write it on the lines below "${key}: |", all indented alike, or remove the comment`,
  };
}

/** Whether what follows the `#` reads as more of the value, rather than as a remark about it. */
function continues(value: string, comment: string, path: Path, isSetApart: boolean): boolean {
  if (/^#\d/.test(comment)) return true;
  const isTight = /^#[^\s#]/.test(comment);
  if (!holdsSentences(path)) {
    if (isSetApart || CODE.test(value)) return false;
    return isTight || UNFINISHED.test(value) || (/^\p{L}/u.test(value) && /^# \d{3}/.test(comment));
  }
  if (endsSentence(value)) return isTight && !isSetApart;
  if (isTight || UNFINISHED.test(value)) return true;
  return !isSetApart && (endsSentence(comment) || /^# \S*\d|\{[\w.]+\}|^#$/.test(comment));
}

/** The comment that comes next, if nothing but space or the document's end marker lies before it. */
function commentAt(text: string, from: number): { offset: number; text: string } | undefined {
  const pattern = /(\s*(?:^\.\.\.\s+)?)(#.*)/my;
  pattern.lastIndex = from;
  const [, gap = "", comment] = pattern.exec(text) ?? [];
  return comment ? { offset: from + gap.length, text: comment.trimEnd() } : undefined;
}

function columnOf(text: string, offset: number): number {
  return offset - text.lastIndexOf("\n", offset) - 1;
}
