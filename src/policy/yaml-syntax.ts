import { type Document, isMap, isScalar, Lexer, type Node, Parser, visit, type YAMLError } from "yaml";
import { isMergeKey, startOf, type TextFault } from "./yaml-nodes.js";

const MAX_DEPTH = 64;

const QUOTE_IT = 'put text in quotes if it starts with a symbol, holds ": ", or holds a comma or bracket inside { }';
const QUOTE_NEGATION = 'put text that starts with "!" in quotes';

const ADVICE: Partial<Record<YAMLError["code"], Partial<TextFault>>> = {
  BAD_ALIAS: { fix: 'put text that starts with "*" or "&" in quotes' },
  BAD_SCALAR_START: { fix: QUOTE_IT },
  BLOCK_AS_IMPLICIT_KEY: { fix: 'check the indentation, and put text that holds ": " in quotes' },
  MULTILINE_IMPLICIT_KEY: { fix: "follow each key with a colon and an ordinary space" },
  MULTIPLE_DOCS: { message: "the file holds more than one document", fix: 'remove the "---"' },
  NON_STRING_KEY: { fix: QUOTE_IT },
  TAB_AS_INDENT: { fix: "indent with spaces" },
  TAG_RESOLVE_FAILED: { fix: QUOTE_NEGATION },
  UNEXPECTED_TOKEN: { fix: QUOTE_IT },
};

/** Stops at the first level past the limit, since parsing a very deep file takes seconds. */
export function isNestedTooDeeply(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) return true;
  }
  return false;
}

/** The first place where the text is not YAML, or is YAML that means something other than what it appears to. */
export function syntaxFault(document: Document, text: string): TextFault | undefined {
  // Warnings count too: an unknown tag is dropped, which would turn `when: !signals.ok` into nothing.
  const [error] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) return { offset: error.pos[0], message: error.message, ...adviceFor(error, text) };

  const faults: TextFault[] = [];
  visit(document, {
    Node(_, node) {
      const offset = startOf(node);
      if (node.tag === "!") faults.push({ offset, message: 'YAML would drop the "!"', fix: QUOTE_NEGATION });
      if (isMap(node)) faults.push(...repeatedKey(node.items.map(({ key }) => key as Node)));
      if (isScalar(node) && !String(node.value).isWellFormed()) {
        faults.push({ offset, message: "this text holds half of a surrogate pair", fix: "type the character itself" });
      }
    },
  });
  return faults[0];
}

/** The start of the line may show a cause that the library's message hides. */
function adviceFor({ code, pos: [offset] }: YAMLError, text: string): Partial<TextFault> | undefined {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1);
  if (line.startsWith("```")) return { message: "this is a Markdown code fence", fix: 'remove the lines with "```"' };
  return ADVICE[/^ *\t/.test(line) ? "TAB_AS_INDENT" : code];
}

function repeatedKey(keys: Node[]): TextFault[] {
  const seen = new Set<string>();
  const key = keys.find((each) => seen.size === seen.add(String(each)).size);
  const fix = isMergeKey(key) ? "merge several mappings with <<: [*a, *b]" : "remove one";
  return key ? [{ offset: startOf(key), message: `the key "${key}" appears twice`, fix }] : [];
}
