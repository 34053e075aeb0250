import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  visit,
  type YAMLMap,
} from "yaml";
import type { Path } from "./problems.js";

/** A value in a YAML document, where it is written. */
export interface Entry {
  node: Node;
  path: Path;
  /** The list or mapping that holds it. */
  parent?: Node;
  /** Its key, in a mapping. */
  key?: Node;
}

/** A mistake, placed by its offset in the file's text. */
export interface TextFault {
  offset: number;
  message: string;
  fix?: string;
}

/** A place where YAML reads something other than what the author probably meant. */
export interface Misreading extends TextFault {
  node: Node;
  /** The text that the author may have meant. Where the file's schema refuses it, YAML's reading was the right one. */
  typed?: string;
}

const SENTENCE_KEYS = new Set<unknown>(["prompt", "brief", "message", "expects", "rejects"]);

export const startOf = (node: Node): number => node.range?.[0] ?? 0;
export const endOf = (node: Node): number => node.range?.[1] ?? 0;
export const keyOf = (path: Path): string | undefined => path.findLast((step) => typeof step === "string");
export const holdsSentences = (path: Path): boolean => SENTENCE_KEYS.has(keyOf(path));
export const endsSentence = (text: string): boolean => /[^.][.?!。？！]+["'”’)]*$/.test(text.slice(-8));
export const isMergeKey = (key: unknown): boolean => isScalar(key) && key.type === "PLAIN" && key.source === "<<";

/** The text of a scalar that has no quotes. */
export function unquotedText(node: unknown): string | undefined {
  return isScalar(node) && node.type === "PLAIN" ? node.source : undefined;
}

/** Every value, in the file's order. Aliases are not followed. */
export function* entriesOf(entry: Entry): Generator<Entry> {
  yield entry;
  const { node: parent, path } = entry;
  if (isSeq(parent)) {
    for (const [index, node] of parent.items.entries()) {
      if (isNode(node)) yield* entriesOf({ node, path: [...path, index], parent });
    }
  } else if (isMap<Node, unknown>(parent)) {
    for (const { key, value: node } of parent.items) {
      if (isNode(node)) yield* entriesOf({ node, path: isMergeKey(key) ? path : [...path, String(key)], parent, key });
    }
  }
}

/** Follows a path through aliases and merge keys. `offset` is where its last step that exists is written. */
export function follow(document: Document, path: Path): { node?: Node; offset: number } {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? pairIn(document, node, step) : undefined;
    const start = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(start)) return { offset };
    offset = startOf(start);
    // A key with no colon has no value node, so the key stands for it.
    node = resolved(document, pair?.value ?? start);
  }
  return { node: isNode(node) ? node : undefined, offset };
}

/** A mapping's own keys win over merged ones, and an earlier merged mapping wins over a later one. */
function pairIn(document: Document, map: YAMLMap, name: PropertyKey): Pair | undefined {
  const own = map.items.find(({ key }) => isScalar(key) && key.value === name);
  if (own) return own;
  for (const source of mergedInto(document, map)) {
    const pair = isMap(source) ? pairIn(document, source, name) : undefined;
    if (pair) return pair;
  }
  return undefined;
}

/** What a mapping's merge key names. */
export function mergedInto(document: Document, map: YAMLMap): unknown[] {
  const merge = map.items.find(({ key }) => isMergeKey(key));
  const value = resolved(document, merge?.value);
  return merge ? (isSeq(value) ? value.items.map((item) => resolved(document, item)) : [value]) : [];
}

const aliasTargets = new WeakMap<Document, Map<unknown, Node | undefined>>();

/** An alias's value, or the node itself. The library's `resolve` walks the whole document at every call. */
export function resolved(document: Document, node: unknown): unknown {
  if (!isAlias(node)) return node;
  const targets = aliasTargets.get(document) ?? new Map<unknown, Node | undefined>();
  if (targets.size === 0) {
    const anchors = new Map<string, Node>();
    visit(document, {
      Node(_, each) {
        if (isAlias(each)) targets.set(each, anchors.get(each.source));
        else if (each.anchor) anchors.set(each.anchor, each);
      },
    });
    aliasTargets.set(document, targets);
  }
  return targets.get(node);
}
