import { type Document, isAlias, isMap, isScalar, Lexer, type Node, Parser, visit, type YAMLError } from "yaml";

export interface SyntaxFault {
  offset: number;
  message: string;
  fix?: string;
}

const MAX_DEPTH = 64;

const QUOTE_IT = 'put text in quotes if it starts with a symbol, holds ": ", or holds a comma or bracket inside { }';
const QUOTE_NEGATION = 'put text that starts with "!" in quotes';
const QUOTE_STAR = 'put text that starts with "*" in quotes';

const ADVICE: Partial<Record<YAMLError["code"], Partial<SyntaxFault>>> = {
  BAD_ALIAS: { fix: QUOTE_STAR },
  BLOCK_AS_IMPLICIT_KEY: { fix: 'check the indentation, and put text that holds ": " in quotes' },
  MULTILINE_IMPLICIT_KEY: { fix: "follow each key with a colon and an ordinary space" },
  MULTIPLE_DOCS: { message: "the file holds more than one document", fix: 'remove the "---"' },
  NON_STRING_KEY: { fix: QUOTE_IT },
  TAB_AS_INDENT: { fix: "indent with spaces" },
  TAG_RESOLVE_FAILED: { fix: QUOTE_NEGATION },
  UNEXPECTED_TOKEN: { fix: QUOTE_IT },
};

/** Gives up at the first level too many, where a whole parse would take seconds. */
export function isNestedTooDeeply(text: string): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) return true;
  }
  return false;
}

/** The first place where the text is not YAML, or is YAML that means something other than what it appears to. */
export function syntaxFault(document: Document): SyntaxFault | undefined {
  // Warnings count too: an unknown tag is dropped, which would turn `when: !signals.ok` into nothing.
  const [error] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) return { offset: error.pos[0], message: error.message, ...ADVICE[error.code] };

  const faults: SyntaxFault[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, {
    Node(_, node) {
      const offset = node.range?.[0] ?? 0;
      anchors.add(node.anchor);
      if (node.tag === "!") faults.push({ offset, message: 'YAML would drop the "!"', fix: QUOTE_NEGATION });
      if (isMap(node)) faults.push(...repeatedKey(node.items.map(({ key }) => key as Node)));
      if (isAlias(node) && !anchors.has(node.source)) {
        faults.push({ offset, message: `there is no anchor named "${node.source}"`, fix: QUOTE_STAR });
      }
      if (isScalar(node) && !String(node.value).isWellFormed()) {
        faults.push({ offset, message: "this text holds half of a surrogate pair", fix: "type the character itself" });
      }
    },
  });
  return faults[0];
}

/** The library's own check compares every key with every other. */
function repeatedKey(keys: Node[]): SyntaxFault[] {
  const seen = new Set<string>();
  const key = keys.find((each) => seen.size === seen.add(String(each)).size);
  return key ? [{ offset: key.range?.[0] ?? 0, message: `the key "${key}" appears twice`, fix: "remove one" }] : [];
}
