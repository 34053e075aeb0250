import { type Document, isAlias, isMap, type Node, visit, type YAMLMap } from "yaml";
import { isMergeKey, mergedInto, resolved, startOf, type TextFault } from "./yaml-nodes.js";

export const MAX_ALIASES = 100;

export const TOO_MANY_ALIASES = {
  message: `aliases repeat part of the file more than ${MAX_ALIASES} times`,
  fix: "write the values out",
};

const QUOTE_STAR = 'put text that starts with "*" in quotes';

/** The library's limit does not count an empty mapping, so merging one over and over would run for hours. */
const MAX_EXPANSIONS = MAX_ALIASES ** 2;

/** The first alias or merge key that cannot be expanded. */
export function aliasFault(document: Document): TextFault | undefined {
  /** How many aliases each part of the document holds, once they are all expanded. */
  const expansions = new Map<unknown, number>();
  const maps: YAMLMap[] = [];
  let fault: TextFault | undefined;

  visit(document, {
    Node(_, node, ancestors) {
      if (isMap(node)) maps.push(node);
      if (!isAlias(node)) return undefined;
      const [target, offset] = [resolved(document, node) as Node | undefined, startOf(node)];
      const count = 1 + (expansions.get(target) ?? 0);
      for (const ancestor of ancestors) expansions.set(ancestor, count + (expansions.get(ancestor) ?? 0));

      if (!target) fault = { offset, message: `there is no anchor named "${node.source}"`, fix: QUOTE_STAR };
      else if (ancestors.includes(target)) fault = { offset, message: `*${node.source} is inside the value it names` };
      else if ((expansions.get(document) ?? 0) > MAX_EXPANSIONS) fault = { offset, ...TOO_MANY_ALIASES };
      return fault && visit.BREAK;
    },
  });
  if (fault) return fault;

  const unmergeable = maps.find((map) => !mergedInto(document, map).every(isMap));
  const key = unmergeable?.items.find((pair) => isMergeKey(pair.key))?.key as Node | undefined;
  return (
    key && { offset: startOf(key), message: '"<<" can merge only mappings', fix: "write <<: *name or <<: [*a, *b]" }
  );
}
