import type { Term } from "../reading/clauses.js";
import type { Claim } from "./alignment.js";
import { type Alignment, type Hit, shareOf, strongest } from "./alignment.js";

/** How many of the closest statements are tried as the one that carries the claim. */
const ANCHORS = 4;
/** What a word is worth elsewhere in the anchor's sentence, and in the sentence beside it. */
const WORTH_BY_DISTANCE = [0.8, 0.5];
/** What a word is worth when it is unclear whether its clause agrees. */
const UNCLEAR = 0.6;
/** What is left of support that rests wholly on words which are there for another reason. */
const BORROWED = 0.3;

/** For each word of the answer, the claim that best explains it. */
export type Owners = ReadonlyMap<Term, Claim>;

export function assignOwners(alignments: readonly Alignment[]): Owners {
  const bids = alignments.flatMap(({ claim, hits }) =>
    hits.map(({ said, likeness }) => ({ said, claim, bid: Math.abs(likeness) + shareOf(hits) / 2 })),
  );
  return new Map(bids.sort((a, b) => a.bid - b.bid).map(({ said, claim }) => [said, claim]));
}

/** The words that convey a claim, from statements that do not conflict with it. */
export function findSupport(agreeing: readonly Alignment[], owners: Owners): Hit[] {
  const anchors = agreeing.toSorted((a, b) => shareOf(b.hits) - shareOf(a.hits)).slice(0, ANCHORS);
  return strongest(
    anchors.map((anchor) => {
      const hits = withSurroundings(anchor, agreeing);
      return hits.some(({ said }) => owners.get(said) === anchor.claim)
        ? hits
        : hits.map((hit) => discount(hit, BORROWED));
    }),
  );
}

/** Prose spreads a thought over neighbouring clauses, so their words count too, for less. */
function withSurroundings(anchor: Alignment, all: readonly Alignment[]): Hit[] {
  const best = new Map<Term, Hit>();
  for (const other of all) {
    const distance = Math.abs(anchor.statement.sentence.index - other.statement.sentence.index);
    const worth = other === anchor ? 1 : (WORTH_BY_DISTANCE[distance] ?? 0);
    for (const hit of other.hits.filter(({ stance }) => stance !== "opposite")) {
      const counted = discount(hit, hit.stance === "unclear" ? worth * UNCLEAR : worth);
      if (counted.share > (best.get(hit.wanted)?.share ?? 0)) best.set(hit.wanted, counted);
    }
  }
  return [...best.values()];
}

const discount = (hit: Hit, worth: number): Hit => ({ ...hit, share: hit.share * worth });
