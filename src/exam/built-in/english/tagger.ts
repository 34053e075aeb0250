import model from "wink-eng-lite-web-model";
import winkNLP, { type ItsFunction, type PartOfSpeech } from "wink-nlp";

export type { PartOfSpeech };

const core = (model.core as () => { features: { lexeme: { hash: Record<string, number> } } })();
const vocabulary = core.features.lexeme.hash;
const nlp = winkNLP({ ...model, core: () => core }, ["pos"]);

export const isKnownWord = (word: string): boolean => Object.hasOwn(vocabulary, word);

export const stem = model.addons.stem as (word: string) => string;
const lemmatize = model.addons.lemmatize as (word: string, pos: string, known: { hasSamePOS(): boolean }) => string;

/** The part of speech and dictionary form of each word, in order. */
export function tag(words: readonly string[]): { pos: PartOfSpeech; lemma: string }[] {
  const shown = words.map(familiar);
  const tokens = nlp.readDoc(shown.join(" ")).tokens();
  const texts = tokens.out();
  const tags = tokens.out(nlp.its.pos) as PartOfSpeech[];
  const lemmas = tokens.out(nlp.its.lemma as ItsFunction<string>);
  let next = 0;
  return shown.map((word, index) => {
    const first = next;
    // The tagger cuts a few words in two, such as "gonna".
    for (let length = 0; length < word.length && next < texts.length; next++) length += texts[next]?.length ?? 0;
    const [written = word, pos = "X"] = [words[index], tags[first]];
    const lemma = word === written && next === first + 1 ? (lemmas[first] ?? word) : written;
    return { pos, lemma: /(en|wn)$/.test(lemma) ? irregularVerb(lemma) : lemma };
  });
}

/** A participle such as "withdrawn" is left as it is when the tagger does not take it for a verb. */
function irregularVerb(participle: string): string {
  return lemmatize(participle, "VERB", { hasSamePOS: () => false });
}

/**
 * The tagger remembers every new word for ever, so candidates could fill its memory and sway later grades.
 * It is shown only words that it knows, with a stand-in of the same shape for any other.
 */
function familiar(word: string): string {
  if (isKnownWord(word)) return word;
  if (/^\d/.test(word)) return "two";
  if (word.endsWith("ing")) return "sending";
  if (word.endsWith("ed") || irregularVerb(word) !== word) return "created";
  return word.endsWith("ly") ? "quickly" : "thing";
}
