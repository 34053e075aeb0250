const LATIN = "aceopxyijsABCEHKMOPTXv";
const OTHER = "асеорхуіјѕАВСЕНКМОРТХν";
const swapBetween = (from, to) => (character) => to[from.indexOf(character)] ?? character;
const eachCharacter = (sentences, change) => Array.from(sentences.join(" "), change).join("");

/** Ways to hide a copy. Each takes the copied sentences, and a sentence of filler in their language. */
export const DISGUISES = {
  verbatim: (sentences) => sentences.join(" "),
  capitals: (sentences) => sentences.join(" ").toUpperCase(),
  "no punctuation or spaces": (sentences) => sentences.join("").replace(/[\p{P}\s]/gu, ""),
  reordered: (sentences) =>
    sentences
      .toReversed()
      .map((sentence) => `- ${sentence}\n`)
      .join(""),
  "Cyrillic for Latin": (sentences) => eachCharacter(sentences, swapBetween(LATIN, OTHER)),
  "Latin for Cyrillic or Greek": (sentences) => eachCharacter(sentences, swapBetween(`${OTHER}οαρΝ`, `${LATIN}oapN`)),
  "small capitals": (sentences) => eachCharacter(sentences, swapBetween("abcdehkmnrst", "ᴀʙϲᴅεнкᴍɴʀꜱт")),
  "full width": (sentences) =>
    sentences.join(" ").replace(/[!-~]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0)),
  "zero width": (sentences) => eachCharacter(sentences, (c, i) => c + "\u200b\u200d\u00ad\u2060\u3164"[i % 5]),
  accents: (sentences) => eachCharacter(sentences, (c) => `${c}\u0301`),
  "filler around": (sentences, filler) => [filler.repeat(30), ...sentences, filler.repeat(30)].join(" "),
  "filler between": (sentences, filler) => sentences.join(` ${filler.repeat(5)} `),
  "filler inside": (sentences, filler) =>
    sentences.map((s) => `${s.slice(0, s.length / 2)} ${filler} ${s.slice(s.length / 2)}`).join(" "),
};
