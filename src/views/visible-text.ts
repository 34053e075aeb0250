/** Controls other than tab and line ends, and characters that are invisible or change the direction of text. */
export const HIDDEN_CHARACTER = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const PICTURE = String.raw`\p{Extended_Pictographic}[\ufe0e\ufe0f]?\p{Emoji_Modifier}?`;
const KEYCAP = String.raw`[0-9#*]\ufe0f\u20e3`;
/** Tag characters can spell out any text unseen, so only these three flags may hold them. */
const FLAGS = ["gbeng", "gbsct", "gbwls"].map((region) =>
  String.fromCodePoint(0x1f3f4, ...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f),
);

/** An emoji's own joiners and selectors hide nothing, so it is matched first and passed over. */
const EMOJI_OR_HIDDEN = new RegExp(
  String.raw`${FLAGS.join("|")}|${KEYCAP}|${PICTURE}(?:\u200d${PICTURE}){0,4}|(${HIDDEN_CHARACTER.source})`,
  "gu",
);

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Splits text so that what can be seen is at the even places, and each run of hidden characters at an odd one. */
export function splitAtHidden(text: string): string[] {
  const pieces: string[] = [];
  let end = 0;
  for (const { 1: hidden, index } of text.matchAll(EMOJI_OR_HIDDEN)) {
    if (hidden === undefined) continue;
    if (index === end && pieces.length > 0) pieces[pieces.length - 1] += hidden;
    else pieces.push(text.slice(end, index), hidden);
    end = index + hidden.length;
  }
  return [...pieces, text.slice(end)];
}

/** Spells out what a reader could not see, or a terminal would obey, as `<U+202E>`. */
export function visible(text: string): string {
  return text.replace(EMOJI_OR_HIDDEN, (match, hidden?: string) => (hidden ? `<${codePointOf(hidden)}>` : match));
}
