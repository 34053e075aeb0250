import type { Quote } from "./grader.js";

/** A stop inside a number, an address or "e.g." ends nothing, and nor does a line that was wrapped in mid-sentence. */
const BREAK = /(?<=[.!?]["'”’)*]{0,2})(?<!\b(?:e\.g|i\.e|vs)\.)\s|(?<=[。！？])|(?<![\p{L},]\r?)\n|\n(?![a-z])|$/gu;

/** A text's sentences, each with its place. `Intl.Segmenter` would cut differently from one Node to the next. */
export function splitSentences(text: string): Quote[] {
  const sentences: Quote[] = [];
  let from = 0;
  for (const { index } of text.matchAll(BREAK)) {
    const piece = text.slice(from, index);
    const [start, end] = [index - piece.trimStart().length, from + piece.trimEnd().length];
    if (/\p{L}/u.test(piece)) sentences.push({ start, end, text: text.slice(start, end) });
    from = index;
  }
  return sentences;
}

const QUOTATION =
  /"[^"\n]*"|“[^“”\n]*”|`[^`\n]*`|(?<![\p{L}\p{N}])['‘](?:[^'‘’\n]|(?<=\p{L})['’](?=\p{L}))*['’]|^>.*/gmu;

const blank = (text: string): string => " ".repeat(text.length);

/** The text with its quotations blanked, so that every other word keeps its place. */
export function ownWords(text: string): string {
  const own = (isJson(text) ? jsonAsProse(text) : text).replace(QUOTATION, blank);
  // An answer that is all one quotation quotes nobody.
  return /\p{L}/u.test(own) ? own : text.replace(/["“”`]|^>/gm, " ");
}

function isJson(text: string): boolean {
  // Most text is prose, and a failed parse is slow.
  if (!/[[{]|null/.test(text)) return false;
  try {
    return typeof JSON.parse(text.trim().replace(/^```\w*|```$/g, "")) === "object";
  } catch {
    return false;
  }
}

/** Models often answer in JSON. Its strings are then their own words, and each becomes a sentence in its place. */
function jsonAsProse(text: string): string {
  return text
    .replaceAll("```", "   ")
    .replace(/"((?:[^"\\]|\\.)*)"(\s*:)?/g, (token, content: string, colon) =>
      colon
        ? blank(token)
        : `\n${content.replace(/\\(.)/g, (_, escaped) => (escaped === "n" ? " \n" : ` ${escaped}`))}\n`,
    );
}
