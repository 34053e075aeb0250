import { createRequire } from "node:module";

/** Replaces each character by its prototype in Unicode's table of confusables (UTS #39). */
const prototypeOf: (text: string) => string = createRequire(import.meta.url)("unhomoglyph");

/** A text with all that a copier can change for free taken out: case, accents, spacing, punctuation and look-alikes. */
export interface Letters {
  codes: number[];
  /** Where in the text each letter came from. */
  offsets: number[];
}

/** The table would read some of these as letters, such as `|` and the dash. */
const PUNCTUATION = /[\p{P}|]/gu;
const NOT_A_LETTER = /[^\p{L}\p{N}\p{Mc}]|\p{Default_Ignorable_Code_Point}/gu;
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** Reads texts as letters, to compare them with `source`. */
export function createLetterReader(source: string): (text: string) => Letters {
  const alphabet = new Set([...ASCII, ...source]);
  const unify = unifyCases(new Set([...alphabet].join("").normalize("NFKD")));
  const spell = (character: string): number[] =>
    [...character.normalize("NFKD")].map(shapeOf).map(unify).flatMap(weigh);
  const ascii = ASCII.map(spell);
  const known = new Map([...alphabet].map((character) => [character.codePointAt(0), spell(character)]));

  return (text) => {
    const letters: Letters = { codes: [], offsets: [] };
    let foreign: Map<number, number[]> | undefined;
    for (let offset = 0; offset < text.length; offset++) {
      const point = text.codePointAt(offset) ?? 0;
      let codes = ascii[point] ?? known.get(point) ?? foreign?.get(point);
      if (!codes) {
        codes = spell(String.fromCodePoint(point));
        foreign = (foreign ?? new Map()).set(point, codes);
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

function shapeOf(character: string): string {
  return prototypeOf(character.replace(PUNCTUATION, "")).normalize("NFKD").replace(NOT_A_LETTER, "").toLowerCase();
}

/**
 * A letter's two cases can look like different things: Greek Ν and ν pass for Latin N and v. Where the source uses
 * such a letter, both shapes become one.
 */
function unifyCases(alphabet: Iterable<string>): (shape: string) => string {
  const aliases = new Map<string, string>();
  const unify = (shape: string): string => {
    const alias = aliases.get(shape);
    return alias === undefined ? shape : unify(alias);
  };
  for (const letter of alphabet) {
    const lower = unify(shapeOf(letter.toLowerCase()));
    const upper = unify([...letter.toUpperCase()].map(shapeOf).join(""));
    if (lower && upper && lower !== upper) {
      // The longer spelling wins, since it may be typed letter by letter: "rn" for m, "SS" for ß.
      if (upper.length > lower.length) aliases.set(lower, upper);
      else aliases.set(upper, lower);
    }
  }
  return unify;
}

/** A Han character says about as much as three letters and a kana as two, so one set of lengths suits every script. */
function weigh(shape: string): number[] {
  const weighed = shape.replace(/\p{sc=Han}/gu, "$&$&$&").replace(/[\p{sc=Hiragana}\p{sc=Katakana}]/gu, "$&$&");
  return Array.from(weighed, (letter) => letter.codePointAt(0) ?? 0);
}
