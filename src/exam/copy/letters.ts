import { createRequire } from "node:module";

/** Unicode's table of confusables (UTS #39): for each character, the prototype that it looks like. */
const PROTOTYPES: Record<string, string> = createRequire(import.meta.url)("unhomoglyph/data.json");

/** A text with all that a copier can change for free taken out: case, accents, spacing, punctuation and look-alikes. */
export interface Letters {
  codes: number[];
  /** Where in the text each letter came from. */
  offsets: number[];
}

/** The table would read some of these as letters, such as `|` and the dash. */
const PUNCTUATION = /[\p{P}|]/u;
const NOT_A_LETTER = /[^\p{L}\p{N}\p{Mc}]|\p{Default_Ignorable_Code_Point}/gu;
const HAN = /\p{sc=Han}/u;
const KANA = /[\p{sc=Hiragana}\p{sc=Katakana}]/u;

const LATIN = "abcdefghijklmnopqrstuvwxyz";
const SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
const USUAL_LOOK_ALIKES = "αβεζηικμνορτυχвкмнт";

/** Spellings are kept below this code point, which covers the scripts in common use and bounds the memory. */
const CACHED = 0x10000;

/** Reads texts as letters, to compare them with `source`. */
export function createLetterReader(source: string): (text: string) => Letters {
  const unify = unifyCases(new Set(LATIN + USUAL_LOOK_ALIKES + source.normalize("NFD")));
  const spell = (point: number): number[] => [...unify(shapesOf(String.fromCodePoint(point)))].flatMap(weigh);
  const spellings = new Map<number, number[]>();

  return (text) => {
    const letters: Letters = { codes: [], offsets: [] };
    for (let offset = 0; offset < text.length; offset++) {
      const point = text.codePointAt(offset) ?? 0;
      let codes = spellings.get(point);
      if (!codes) {
        codes = spell(point);
        if (point < CACHED) spellings.set(point, codes);
      }
      for (const code of codes) {
        letters.codes.push(code);
        letters.offsets.push(offset);
      }
      if (point > 0xffff) offset++;
    }
    return letters;
  };
}

function shapesOf(text: string): string {
  return Array.from(text.normalize("NFD"), shapeOf).join("");
}

function shapeOf(character: string): string {
  if (PUNCTUATION.test(character)) return "";
  const parts = character in PROTOTYPES ? [character] : [...character.normalize("NFKD")];
  const prototype = parts.map((part) => PROTOTYPES[part] ?? part).join("");
  return prototype.normalize("NFKD").replace(NOT_A_LETTER, "").toLowerCase();
}

/** A letter's cases can look like different things: Greek Ν and ν pass for Latin N and v. Their shapes become one. */
function unifyCases(alphabet: Iterable<string>): (shapes: string) => string {
  const aliases = new Map<string, string>();
  const resolve = (shape: string): string => {
    const alias = aliases.get(shape);
    return alias === undefined ? shape : unify(alias);
  };
  const unify = (shapes: string): string => Array.from(shapes, resolve).join("");
  const join = (one: string, other: string): void => {
    const [a, b] = [unify(shapesOf(one)), unify(shapesOf(other))];
    // The longer spelling wins, since it may be typed letter by letter: "rn" for m, "SS" for ß.
    const [shorter, longer] = a.length < b.length ? [a, b] : [b, a];
    if (!longer.includes(shorter)) aliases.set(shorter, longer);
  };
  for (const letter of alphabet) join(letter.toLowerCase(), letter.toUpperCase());
  for (const [index, letter] of [...LATIN].entries()) join(letter, SMALL_CAPITALS.charAt(index));
  return unify;
}

/** A Han character says about as much as three letters and a kana as two, so one set of lengths suits every script. */
function weigh(letter: string): number[] {
  return new Array(HAN.test(letter) ? 3 : KANA.test(letter) ? 2 : 1).fill(letter.codePointAt(0));
}
