/** Controls other than tab and line ends, and characters that are invisible or change the direction of text. */
export const HIDDEN_CHARACTER = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Spells out what a reader could not see, or a terminal would obey, as `<U+202E>`. */
export function visible(text: string): string {
  return text.replace(HIDDEN_CHARACTER, (character) => `<${codePointOf(character)}>`);
}
