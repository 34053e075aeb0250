import { isMap, isSeq, type Node, type YAMLMap, type YAMLSeq } from "yaml";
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

const QUOTE_IT = "put the whole text in quotes";
const UNGROUP = "write a number without commas, put text in quotes, and follow a comma between items with a space";
const CONJUNCTION = /^(and|but|or|nor|so|then|which|who|because|unless|although|while|even) /;

/** A sentence or number that a comma splits in two, inside `[ ]` or `{ }`. */
export function* splitAtComma({ node, path }: Entry): Generator<Misreading> {
  if (isSeq<Node>(node) && node.flow) yield* splitItems(node, path);
  if (isMap<Node, Node>(node) && node.flow) yield* splitValues(node, path);
}

/** The rest of a split value becomes a key with no colon. */
function* splitValues({ items }: YAMLMap<Node, Node>, path: Path): Generator<Misreading> {
  for (const [index, { key, value }] of items.entries()) {
    const previous = items[index - 1];
    const before = unquotedText(previous?.value);
    if (value !== null || !before) continue;
    const message = `${nameOf([...path, String(previous?.key)])} is cut short at a comma`;
    const isNumber = /\d$/.test(before) && /^\d/.test(String(key));
    yield { node: key, offset: startOf(key), message, fix: isNumber ? UNGROUP : QUOTE_IT };
  }
}

/** Reports the first split of a list: once it is quoted, the others may be gone too. */
function* splitItems({ items }: YAMLSeq<Node>, path: Path): Generator<Misreading> {
  const texts = items.map((item) => unquotedText(item) ?? "");
  const touchesPrevious = items.map((item, i) => i > 0 && startOf(item) === endOf(items[i - 1] as Node) + 1);
  const spacesCommas = touchesPrevious.includes(false, 1);
  const lastSentenceEnd = texts.findLastIndex(endsSentence);

  for (const [index, node] of items.entries()) {
    const [before, after] = [texts[index - 1], texts[index]];
    if (!before || !after) continue;
    const inNumber = touchesPrevious[index] && splitsNumber(before, after, spacesCommas, items.length);
    if (!inNumber && !splitsSentence(before, after, holdsSentences(path), index <= lastSentenceEnd)) continue;
    const words = `"${before.split(" ").at(-1)}" and "${after.split(" ")[0]}"`;
    const message = `${nameOf(path)} is split into two items at the comma between ${words}`;
    yield { node, offset: startOf(node), message, fix: inNumber ? UNGROUP : QUOTE_IT };
    return;
  }
}

/** `[100,200,300]` and `[1,2]` are lists. `[1,000]`, `[1,500]` and `[0,5, 0,9]` probably are not what they parse as. */
function splitsNumber(before: string, after: string, spacesCommas: boolean, length: number): boolean {
  if (!/\d$/.test(before) || !/^\d/.test(after)) return false;
  if (spacesCommas || /^0\d/.test(after) || `${before}${after}`.includes(" ")) return true;
  return length === 2 && /^\D*\d{1,2},\d{3}(\.\d+)?$/.test(`${before},${after}`);
}

function splitsSentence(before: string, after: string, areSentences: boolean, endsLater: boolean): boolean {
  if (endsSentence(before)) return false;
  if (CONJUNCTION.test(after)) return true;
  const opensSentence = /^\p{Lu}/u.test(before);
  const goesOn = /^\p{Ll}/u.test(after);
  if (areSentences) return endsLater || (opensSentence && (goesOn || !after.includes(" ")));
  if (endsSentence(after) && (goesOn || !after.includes(" "))) return opensSentence;
  return opensSentence && goesOn && before.split(" ").length > 2;
}
