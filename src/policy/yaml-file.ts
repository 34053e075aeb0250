import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { type Fault, InvalidFile, type Path, type Problem } from "./problems.js";
import { checkShape } from "./shape-faults.js";
import { readTextFile } from "./text-file.js";
import { isNestedTooDeeply, syntaxFault } from "./yaml-syntax.js";

export { InvalidFile, type Problem, UnreadableFile } from "./problems.js";

const MAX_ALIASES = 100;
const MAX_PROBLEMS = 200;

export interface YamlFile<Output> {
  value: Output;
  /** Places where YAML read something other than what was probably meant. They do not change `value`. */
  warnings?: Problem[];
  /** Finds the lines of mistakes that were found later, and puts them in the file's order. */
  locate(faults: Fault[]): Problem[];
}

/** Reads a file that people write by hand. Throws {@link InvalidFile}, with the line of each problem and its fix. */
export async function readYamlFile<Output>(file: string, schema: z.ZodType<Output>): Promise<Output> {
  return (await openYamlFile(file, schema)).value;
}

export async function openYamlFile<Output>(
  file: string,
  schema: z.ZodType<Output>,
): Promise<Required<YamlFile<Output>>> {
  const text = await readTextFile(file);
  if (isNestedTooDeeply(text)) throw new InvalidFile([{ file, line: 0, message: "the file is nested too deeply" }]);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true, uniqueKeys: false });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const locate = (faults: Fault[]): Problem[] =>
    faults
      .slice(0, MAX_PROBLEMS)
      .map(({ path, ...rest }) => ({ file, line: lineAt(offsetOf(document, path)), ...rest }))
      .sort((a, b) => a.line - b.line);

  const fault = syntaxFault(document);
  if (fault) throw new InvalidFile([{ file, line: lineAt(fault.offset), message: fault.message, fix: fault.fix }]);
  const checked = checkShape(schema, dataOf(document, file) ?? {}, (path) => sourceOf(document, path));
  if ("faults" in checked) throw new InvalidFile(locate(checked.faults));
  return { value: checked.value, warnings: [], locate };
}

function dataOf(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (cause) {
    const message = `aliases repeat part of the file more than ${MAX_ALIASES} times`;
    throw new InvalidFile([{ file, line: 0, message, fix: "write the values out" }], { cause });
  }
}

function sourceOf(document: Document, path: Path): string | undefined {
  const node = document.getIn(path, true);
  return isScalar(node) ? node.source : undefined;
}

/** Where the last step of the path that exists begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const start = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
