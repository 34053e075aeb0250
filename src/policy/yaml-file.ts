import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type YAMLError,
} from "yaml";
import { z } from "zod";
import { parseDuration } from "../crypto/time.js";
import { type Fault, InvalidFile, type Path, type Problem } from "./problems.js";
import { checkShape } from "./shape-faults.js";
import { readTextFile } from "./text-file.js";

export { InvalidFile, type Problem, UnreadableFile } from "./problems.js";

const MAX_ALIASES = 100;
const DURATION_FORM = "must be a duration such as 90s, 30m, 12h or 30d";

/** `30m` in the file, milliseconds in the program. */
export const duration = z
  .string(DURATION_FORM)
  .transform((text) => parseDuration(text) ?? 0)
  .refine((milliseconds) => milliseconds > 0, DURATION_FORM);

const SYNTAX_FIXES: Partial<Record<YAMLError["code"], string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation, and put text that holds ": " in quotes',
  DUPLICATE_KEY: "remove one of the two",
  TAB_AS_INDENT: "indent with spaces",
  TAG_RESOLVE_FAILED: 'put text that starts with "!" in quotes',
  UNEXPECTED_TOKEN: "put text that starts with a quote or a bracket in quotes of its own",
};

export interface YamlFile<Output> {
  value: Output;
  /** Finds the lines of mistakes that were found later, and puts them in the file's order. */
  locate(faults: Fault[]): Problem[];
}

/** Reads a file that people write by hand. Throws {@link InvalidFile}, with the line of each problem and its fix. */
export async function readYamlFile<Output>(file: string, schema: z.ZodType<Output>): Promise<Output> {
  return (await openYamlFile(file, schema)).value;
}

export async function openYamlFile<Output>(file: string, schema: z.ZodType<Output>): Promise<YamlFile<Output>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(await readTextFile(file), { lineCounter, prettyErrors: false, stringKeys: true });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const locate = (faults: Fault[]): Problem[] =>
    faults
      .map(({ path, ...rest }) => ({ file, line: lineAt(offsetOf(document, path)), ...rest }))
      .sort((a, b) => a.line - b.line);

  // A warning counts too: YAML drops an unknown tag, which would turn `when: !signals.ok` into nothing.
  const [error] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) {
    const message = error.code === "MULTIPLE_DOCS" ? "the file holds more than one document" : error.message;
    throw new InvalidFile([{ file, line: lineAt(error.pos[0]), message, fix: SYNTAX_FIXES[error.code] }]);
  }
  const checked = checkShape(schema, dataOf(document, file) ?? {}, (path) => sourceOf(document, path));
  if ("faults" in checked) throw new InvalidFile(locate(checked.faults));
  return { value: checked.value, locate };
}

function dataOf(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (cause) {
    const fix = 'use fewer aliases, and put text that starts with "*" in quotes';
    throw new InvalidFile([{ file, line: 1, message: (cause as Error).message, fix }], { cause });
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
