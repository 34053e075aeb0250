import { type Document, isAlias, isScalar, type Node, type Scalar } from "yaml";
import type { Fault } from "./problems.js";
import { splitAtComma } from "./yaml-commas.js";
import { anyComment, cutAtComment } from "./yaml-comments.js";
import { type Entry, entriesOf, follow, type Misreading } from "./yaml-nodes.js";
import { changedScalar, numericNames, unusedAnchor } from "./yaml-scalars.js";

const MAX_SUSPECTS = 1000;

export interface Misreadings {
  /** Text that lost a part. This often explains an error in what is left. */
  cut: Misreading[];
  /** Text that became another kind of value. */
  changed: Misreading[];
}

/** Finds where unquoted YAML loses or changes what was typed. `check` applies the schema to the document as it stands. */
export function misreadingsIn(document: Document, text: string, check: () => Fault[]): Misreadings {
  const entries = entriesIn(document);
  const [aliased, numeric] = [aliasedNames(entries), numericNames(entries)];
  const suspects = (find: (entry: Entry) => Iterable<Misreading>): Misreading[] => {
    const found: Misreading[] = [];
    for (const entry of entries) if (found.length < MAX_SUSPECTS) found.push(...find(entry));
    return found;
  };
  const cut = suspects((entry) => [
    ...cutAtComment(entry, text),
    ...splitAtComma(entry),
    ...unusedAnchor(entry, aliased),
  ]);
  const changed = suspects((entry) => changedScalar(entry, numeric));

  const refused = refusedAsTyped(document, [...cut, ...changed], check);
  const isPlausible = ({ node, typed }: Misreading): boolean => typed === undefined || !refused.has(node);
  return { cut: cut.filter(isPlausible), changed: changed.filter(isPlausible) };
}

/** Every place where a value of this key loses anything, even what looks like a real comment. */
export function lossesUnder(key: string, document: Document, text: string): Misreading[] {
  const entries = entriesIn(document);
  const aliased = aliasedNames(entries);
  return entries
    .filter(({ path }) => path.at(-1) === key)
    .flatMap((entry) => [...anyComment(entry, text), ...unusedAnchor(entry, aliased)]);
}

/** Tries each value as it was typed. `then: DENY #why` holds a comment, since `DENY #why` is no outcome. */
function refusedAsTyped(document: Document, suspects: Misreading[], check: () => Fault[]): Set<Node | undefined> {
  const original = new Map<Scalar, unknown>();
  for (const { node, typed } of suspects) {
    if (typed === undefined || !isScalar(node) || original.has(node)) continue;
    original.set(node, node.value);
    node.value = typed;
  }
  const faults = original.size > 0 ? check() : [];
  for (const [node, value] of original) node.value = value;
  return new Set(faults.slice(0, 2 * MAX_SUSPECTS).map(({ path }) => follow(document, path).node));
}

function entriesIn({ contents }: Document): Entry[] {
  return contents ? [...entriesOf({ node: contents, path: [] })] : [];
}

function aliasedNames(entries: Entry[]): Set<string> {
  return new Set(entries.flatMap(({ node }) => (isAlias(node) ? node.source : [])));
}
