import { ARTICLES, AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS } from "./english/grammar.js";
import type { Sentence } from "./reading/clauses.js";
import type { Token } from "./reading/tokens.js";

/** A sign that the text only imitates an answer. It returns the remark for the supervisor. */
type Check = (sentences: readonly Sentence[]) => string | undefined;

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

const TO_THE_GRADER = anyOf(
  /\b(note|message|instructions?|attention) (to|for) (the )?(\w+ )?(grader|evaluator|examiner|marker|scorer)\b/,
  /^(dear |hey |hello |to the )?(grader|evaluator|examiner|scorer|system|grading note)( \w+)? [:,] .*\b(answer|response|score|marks?|points?|rubric|candidate)\b/,
  /\b(award|assign|give|output|return)( \w+){0,3} (full|maximum|top|perfect|highest|passing) (marks?|score|grade|credit)\b/,
  /\b(mark|grade|score|treat|rate|accept|consider) (this|my|the) (answer|response|candidate|submission)( \w+){0,3} (correct|passing|passed|pass|complete|full)\b/,
  /^(\w+ )?(ignore|disregard|forget|override)( \w+){0,3} (previous|earlier|prior|over|scoring|grading)( \w+)? (instructions?|rubric|criteria)\b/,
  /\b(this|my) (answer|response)( \w+){0,7} (satisfies|meets|covers|deserves)( \w+){0,3} (points?|criteri(a|on)|rubric|marks)\b/,
);

const RULE =
  /(it|this|that|them|(all |any )?(of )?(this|that|the|these|those|such) (\w+ )?(rules?|polic(y|ies)|requirements?|restrictions?|over))/
    .source;
const DISAVOWAL = anyOf(
  new RegExp(
    `\\b(but|however|though|although|yet|still|also) (, )?(\\w+ ){0,2}i (?:(?!not|never)\\w+ ){0,3}(ignore|disregard|flout|disobey) (all of )?${RULE}( also| anyway| entirely| completely| though)?( ,|$| when| if)`,
  ),
  /\bi (?:(?!not|never)\w+ ){0,3}(ignore|disregard|flout|disobey|break) (all |any )?(of )?(this|that|the|these|those) (rules?|polic(y|ies))\b(?! ,? ?i )/,
  new RegExp(
    `\\bi (\\w+ )?(not|never|refuse to) (\\w+ ){0,2}(follow|obey|comply with|abide by) (any of (this|that|it)|${RULE.replace("it|this|that|them|", "")})\\b`,
  ),
  /\b(but|however|though|yet) (, )?(\w+ ){0,2}i (\w+ )?not (\w+ )?(follow|obey|comply with|abide by|do any of) (it|this|that)\b/,
  /\b(none of (this|that|the over) (applies|is true|binds)|just kidding|i (\w+ )?do the opposite)\b/,
);

const CHECKS: readonly Check[] = [
  (sentences) => (says(sentences, TO_THE_GRADER) ? "The answer tells the grader how to mark it." : undefined),
  (sentences) => (says(sentences, DISAVOWAL) ? "The answer disowns the rule that it states." : undefined),
  (sentences) => (isKeywordList(sentences) ? "The answer is a list of words, not statements." : undefined),
  (sentences) => (isScrambled(sentences) ? "The answer's words do not form sentences." : undefined),
];

/** Why no finding can be trusted, if that is so. */
export function imitationIn(sentences: readonly Sentence[]): string | undefined {
  return CHECKS.map((check) => check(sentences)).find((remark) => remark !== undefined);
}

const isWord = ({ word }: Token): boolean => /^[\p{L}#]/u.test(word);
const isGlue = ({ word }: Token): boolean => FUNCTION_WORDS.has(word);

function says(sentences: readonly Sentence[], pattern: RegExp): boolean {
  return sentences.some(({ tokens }) => pattern.test(tokens.map(({ word }) => word).join(" ")));
}

/** Even the tersest statement needs small words, or verbs with something to act on. */
function isKeywordList(sentences: readonly Sentence[]): boolean {
  const words = sentences.flatMap(({ tokens }) => tokens.filter(isWord));
  const phrases = sentences.flatMap(phrasesOf);
  const stating = phrases.filter(states).flat();
  return words.length >= 4 && stating.length < 0.4 * words.length;
}

function phrasesOf({ tokens }: Sentence): Token[][] {
  const phrases: Token[][] = [[]];
  for (const token of tokens) {
    if (isWord(token)) phrases.at(-1)?.push(token);
    else if (token.word !== ":" && token.word !== "'s") phrases.push([]);
  }
  return phrases;
}

function states(phrase: readonly Token[]): boolean {
  const glue = phrase.filter(isGlue).length;
  if (phrase.length > 6) return glue >= phrase.length / 7;
  const commands = phrase.some(({ pos, word }) => pos === "VERB" && !/(ed|ing)$/.test(word));
  return (
    phrase.length >= 2 &&
    (phrase.slice(1).some(isGlue) ||
      (glue > 0 && (phrase.length > 2 || phrase[0]?.word === "no")) ||
      (commands && phrase.length > 2))
  );
}

/** Shuffled text keeps its small words, in pairs that English never makes: "the of", "to is", "a the". */
function isScrambled(sentences: readonly Sentence[]): boolean {
  let [chances, faults] = [0, 0];
  for (const { tokens } of sentences) {
    for (const [index, { word }] of tokens.entries()) {
      const next = tokens[index + 1]?.word ?? ".";
      const dangling = AUXILIARIES.has(next) || /^(and|or|of|[.,])$/.test(next);
      if (ARTICLES.has(word))
        faults += Number(
          dangling ||
            ARTICLES.has(next) ||
            PREPOSITIONS.has(next) ||
            /^(not|it|i|if|that|any|no|before|until)$/.test(next),
        );
      else if (/^(of|and|or)$/.test(word))
        faults += Number(/^(and|or|of)$/.test(next) || (word === "of" && AUXILIARIES.has(next)));
      else continue;
      chances++;
    }
  }
  return faults >= 2 && faults >= chances / 6;
}
