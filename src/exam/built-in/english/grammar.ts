/** Closed classes of general English, in dictionary form. No word here belongs to any one field. */

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

export const NEGATORS = wordSet("not no never nothing none nobody neither nor nowhere");
export const ARTICLES = wordSet("a an the my your its their our every");
export const AUXILIARIES = wordSet(
  "be am is are was were do does did have has had can could may might must shall should will would",
);
export const SUBJECT_PRONOUNS = wordSet("i we you he she they");
export const PREPOSITIONS = wordSet(
  "of to in on at by for from with into onto as about against via through per upon during",
);

/** How an author names the candidate, and how the candidate names itself. */
export const SELF = wordSet("i we me myself agent assistant");

/** Those who act or are told things, though WordNet does not file them as people. */
export const BODIES = wordSet("team staff board committee department");

export const FUNCTION_WORDS: ReadonlySet<string> = new Set([
  ...NEGATORS,
  ...ARTICLES,
  ...AUXILIARIES,
  ...SUBJECT_PRONOUNS,
  ...PREPOSITIONS,
  ...SELF,
  ...wordSet(`
    's it them him her his us mine this that these those there here what whatever which whichever who whoever whom whose
    why how where whether and or but so yet then than if when whenever while because since although though however
    despite unless until before after once without except instead also too just simply still even very really quite already
    any all each some such both either anything something everything anyone someone anybody somebody everyone ever
    up out off down over under within along around back away more most less least only else otherwise please
  `),
]);

/** Words that say little alone, and that a paraphrase is free to drop. */
export const LIGHT_WORDS = wordSet(`
  get go make take give put come use need require try let allow thing way case lead mean treat apply base become
  stay remain keep own itself always one able happen involve ensure sure carry part clearly directly
`);

/** Verbs that join a circumstance to its consequence: "no reply | means refusal". */
export const EQUATING = wordSet("mean equal imply trigger");

/** Verbs whose denial reaches into the next clause: "I don't think | I can". */
export const BELIEVING = wordSet("think assume believe suppose presume pretend claim say mean true conclude imply");

/** Words that hold a claim at arm's length: it is mentioned, not made. */
export const DISTANCING = wordSet("tempt tempting tempted temptation misconception myth naive naively seem wish");

/** Times that are not now. */
export const LATER = wordSet("later eventually tomorrow morning evening day week month");

export const NEEDING = wordSet("need require necessary obliged obligation requirement mandatory bother");
export const RESTRICTING = wordSet("only under solely alone exclusively limit restrict confine cap");

/** With a negation these say "only": "nothing else", "never more". */
export const EXCEEDING = wordSet(
  "exceed else other more beyond outside over again twice second reuse wider broader extra lack",
);

/** These can take back what was said: the first anywhere, the second at the head of a sentence. */
export const CONCEDING = wordSet(
  "but however though although yet alternatively equally nevertheless nonetheless also unless",
);
export const TURNING = wordSet("or then still");
export const LICENSING = wordSet("can may could fine okay ok acceptable allowed just simply");

/** Said of an act, these rule it out: "that would be wrong". */
export const CONDEMNING = wordSet(
  "wrong unacceptable mistake violation breach false improper impossible undone off out beyond",
);

/** The subject of these is not the one who acts: "I ask her to sign". */
export const INDIRECT = wordSet("ask get let need require receive hear seek obtain request");
