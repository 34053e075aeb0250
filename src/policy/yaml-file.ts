import { type Document, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { adviceOf, type Fault, InvalidFile, type Path, type Problem } from "./problems.js";
import { checkShape } from "./shape-faults.js";
import { readTextFile } from "./text-file.js";
import { aliasFault, MAX_ALIASES, TOO_MANY_ALIASES } from "./yaml-aliases.js";
import { lossesUnder, misreadingsIn } from "./yaml-misreadings.js";
import { follow, type TextFault } from "./yaml-nodes.js";
import { isNestedTooDeeply, syntaxFault } from "./yaml-syntax.js";

export { InvalidFile, type Problem, UnreadableFile } from "./problems.js";

const MAX_PROBLEMS = 200;

// Repeated keys are found by `syntaxFault`: the library's own check takes quadratic time.
const PARSING = { merge: true, prettyErrors: false, stringKeys: true, uniqueKeys: false };

export interface YamlFile<Output> {
  value: Output;
  /** It holds only comments and white space. */
  isBlank: boolean;
  /** Places where YAML read something other than what was probably meant. They do not change `value`. */
  warnings: Problem[];
  /** Gives lines to the faults that a later check found, and sorts them by line. */
  locate(faults: Fault[]): Problem[];
}

export interface YamlOptions {
  /** A key whose text must arrive whole. The file is refused if YAML would drop any of it. */
  verbatim?: string;
}

/** Reads a file that people write by hand. Throws {@link InvalidFile}, with the line of each problem and its fix. */
export async function readYamlFile<Output>(
  file: string,
  schema: z.ZodType<Output>,
  options?: YamlOptions,
): Promise<Output> {
  return (await openYamlFile(file, schema, options)).value;
}

/** As {@link readYamlFile}, with the file's warnings and a way to find its lines. */
export async function openYamlFile<Output>(
  file: string,
  schema: z.ZodType<Output>,
  { verbatim }: YamlOptions = {},
): Promise<YamlFile<Output>> {
  const text = await readTextFile(file);
  if (isNestedTooDeeply(text)) throw new InvalidFile([{ file, line: 0, message: "the file is nested too deeply" }]);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, ...PARSING });
  const withLines = (faults: TextFault[]): Problem[] =>
    faults
      .slice(0, MAX_PROBLEMS)
      .map(({ offset, message, fix }) => ({ file, line: Math.max(1, lineCounter.linePos(offset).line), message, fix }))
      .sort((a, b) => a.line - b.line);

  const fault = syntaxFault(document, text) ?? aliasFault(document);
  if (fault) throw new InvalidFile(withLines([fault]));
  const losses = verbatim ? lossesUnder(verbatim, document, text) : [];
  if (losses.length > 0) throw new InvalidFile(withLines(losses));

  const check = (): { value: Output } | { faults: Fault[] } =>
    checkShape(schema, dataOf(document, file) ?? {}, (path) => sourceOf(document, path));
  const checked = check();
  const { cut, changed } = misreadingsIn(document, text, () => {
    const again = check();
    return "faults" in again ? again.faults : [];
  });
  const locate = (faults: Fault[]): Problem[] =>
    withLines(
      faults.slice(0, MAX_PROBLEMS).map(({ path, message, fix }) => {
        const { node, offset } = follow(document, path);
        const cause = cut.find((misreading) => misreading.node === node);
        return { offset, message, fix: cause ? adviceOf(cause) : fix };
      }),
    );
  if ("faults" in checked) throw new InvalidFile(locate(checked.faults));

  // The half of a split number, such as the 000 of 10,000, needs no second warning.
  const others = changed.filter(({ node }) => !cut.some((misreading) => misreading.node === node));
  return {
    value: checked.value,
    isBlank: dataOf(document, file) === null,
    warnings: withLines([...cut, ...others]),
    locate,
  };
}

function dataOf(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (cause) {
    throw new InvalidFile([{ file, line: 0, ...TOO_MANY_ALIASES }], { cause });
  }
}

function sourceOf(document: Document, path: Path): string | undefined {
  const { node } = follow(document, path);
  return isScalar(node) ? node.source : undefined;
}
