import { Decimal } from "decimal.js";
import { isMap, isScalar, isSeq, type Node, type Scalar } from "yaml";
import { nameOf } from "./problems.js";
import { type Entry, keyOf, type Misreading, startOf, unquotedText } from "./yaml-nodes.js";

const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const ORDINARY_FRACTION = /^-?(0|[1-9]\d*)?\.\d+$/;

/** The names that the file gives a numeric type, as `amount: number` or `amount: { type: integer }` does. */
export function numericNames(entries: Entry[]): Set<unknown> {
  const declares = ({ node }: Entry): boolean =>
    /^(number|integer)$/.test(unquotedText(isMap(node) ? node.get("type", true) : node) ?? "");
  return new Set(
    entries
      .filter(declares)
      .map(({ path }) => keyOf(path))
      .filter((name) => name !== "type"),
  );
}

/** Unquoted text that YAML turns into a number, a boolean or null which is spelt another way. */
export function* changedScalar(entry: Entry, numeric: Set<unknown>): Generator<Misreading> {
  const { node, path } = entry;
  const typed = unquotedText(node);
  if (!isScalar(node) || !typed || node.tag || typeof node.value === "string") return;
  const place = { node, offset: startOf(node) };
  const fix = `if it is text, write it in quotes: "${typed}"`;

  if (isRounded(typed, node.value)) {
    yield { ...place, message: `${nameOf(path)} has too many digits for a number, and is read as ${node.value}`, fix };
  } else if (typeof node.value === "number") {
    if (typed === String(node.value) || path.some((step) => numeric.has(step))) return;
    if (ORDINARY_FRACTION.test(typed) && !mayBeLabel(entry, node.value)) return;
    yield { ...place, typed, message: `${nameOf(path)} is read as the number ${node.value}`, fix };
  } else if (isUnexpectedKeyword(entry, node)) {
    yield { ...place, typed, message: `${nameOf(path)} is read as ${node.value ?? "no value"}`, fix };
  }
}

/** An `&word` before a value names it for aliases. With no alias, it was probably the value's first word. */
export function* unusedAnchor({ node, path }: Entry, aliased: Set<string>): Generator<Misreading> {
  if (!isScalar(node) || !node.anchor || aliased.has(node.anchor)) return;
  yield {
    node,
    offset: startOf(node),
    message: `${nameOf(path)} loses its opening "&${node.anchor}", which YAML reads as an anchor`,
    fix: "put the whole text in quotes, or remove the anchor",
    typed: `&${node.anchor} ${node.source}`.trim(),
  };
}

function isRounded(typed: string, value: unknown): boolean {
  if (typeof value !== "number" || typed === String(value)) return false;
  if (/^0[xo]/.test(typed)) return !Number.isSafeInteger(value);
  return DECIMAL.test(typed) && !new Decimal(typed).equals(value);
}

/** `19.90` and `0.50` are quantities in most places, but among a parameter's values `1.10` may be a version. */
function mayBeLabel({ path, parent }: Entry, value: number): boolean {
  return path.includes("params") ? isSeq(parent) || path[0] === "scenarios" : isSeq(parent) && value >= 1;
}

/**
 * `null` and `True` are usually meant as YAML reads them, except in a list of words outside a JSON Schema.
 * `~` may be a home folder.
 */
function isUnexpectedKeyword({ path, parent }: Entry, { value, source }: Scalar): boolean {
  if (value === null && source !== "null") return true;
  if (source === String(value) && (value !== null || /^(enum|type)$/.test(keyOf(path) ?? ""))) return false;
  return isSeq<Node>(parent) && parent.items.some((item) => isScalar(item) && typeof item.value === "string");
}
