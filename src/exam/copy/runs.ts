/** Letters that an answer and its source have in common, with no break. */
export interface Run {
  inAnswer: number;
  inSource: number;
  length: number;
}

/** A match must be this long, about three words, to count wherever it lies in the source. */
const SEED = 14;
/** Beside another match, in both texts, a shorter one is no accident. */
const NEIGHBOUR = 7;
/** How far apart neighbours may lie: a word or two swapped, added or dropped. */
const GAP = 16;
/** How far back a match may take over letters from earlier ones. */
const REACH = 256;
/** Places in the source tried for one seed. With GAP and REACH, this bounds the work for each letter of the answer. */
const CANDIDATES = 16;

type Codes = ArrayLike<number>;
type Direction = 1 | -1;

/** Indexes `source` once. The finder returns runs in the answer's order, none overlapping there. */
export function createRunFinder(sourceCodes: readonly number[]): (answer: readonly number[]) => Run[] {
  const source = Int32Array.from(sourceCodes);
  const longestAt = indexSeeds(source);

  /** Policies repeat their phrases, so a neighbour may be only part of a longer match elsewhere, which then wins. */
  const isOutdone = (neighbour: Run, answer: Codes, from: number): boolean => {
    for (let at = from; at <= neighbour.inAnswer; at++) {
      const rival = longestAt(answer, at);
      if (rival && endOf(rival) > endOf(neighbour)) return true;
    }
    return false;
  };

  return (answer) => {
    const runs: Run[] = [];
    let claimed = 0;
    for (let at = 0; at + SEED <= answer.length; at = Math.max(at + 1, claimed)) {
      const found = longestAt(answer, at);
      if (!found) continue;
      const seed = growBack(found, answer, source);
      release(runs, seed.inAnswer);
      runs.push(...[...follow(seed, -1, answer, source, claimed)].reverse(), seed);
      claimed = endOf(seed);
      for (const neighbour of follow(seed, 1, answer, source, claimed)) {
        if (isOutdone(neighbour, answer, claimed)) break;
        runs.push(neighbour);
        claimed = endOf(neighbour);
      }
    }
    return runs;
  };
}

function endOf({ inAnswer, length }: Run): number {
  return inAnswer + length;
}

/** A sentence that opens like many others is recognised only at its first rare words. Its opening is claimed then. */
function growBack({ inAnswer, inSource, length }: Run, answer: Codes, source: Codes): Run {
  const more = commonLength(answer, inAnswer - 1, source, inSource - 1, -1, Math.max(0, inAnswer - REACH));
  return { inAnswer: inAnswer - more, inSource: inSource - more, length: length + more };
}

/** Cuts `runs` off where the answer reaches `from`. */
function release(runs: Run[], from: number): void {
  runs.length = runs.findLastIndex((run) => run.inAnswer < from) + 1;
  const last = runs.at(-1);
  if (last) last.length = Math.min(last.length, from - last.inAnswer);
}

/** Hash chains, as in DEFLATE: `heads` gives the first place with a seed's hash, and `next` the one after. */
function indexSeeds(source: Codes): (answer: Codes, at: number) => Run | undefined {
  const bits = Math.ceil(Math.log2(source.length + 1)) + 1;
  const heads = new Int32Array(2 ** bits).fill(-1);
  const next = new Int32Array(source.length);
  const bucketOf = (codes: Codes, at: number): number => {
    let hash = 0;
    for (let i = at; i < at + SEED; i++) hash = Math.imul(hash ^ (codes[i] ?? 0), 0x9e3779b1);
    return hash >>> (32 - bits);
  };
  for (let at = source.length - SEED; at >= 0; at--) {
    const bucket = bucketOf(source, at);
    next[at] = heads[bucket] ?? -1;
    heads[bucket] = at;
  }

  return (answer, inAnswer) => {
    let longest: Run | undefined;
    let inSource = heads[bucketOf(answer, inAnswer)] ?? -1;
    for (let tried = 0; inSource >= 0 && tried < CANDIDATES; tried++) {
      const length = commonLength(answer, inAnswer, source, inSource, 1, 0);
      if (length >= SEED && length > (longest?.length ?? 0)) longest = { inAnswer, inSource, length };
      inSource = next[inSource] ?? -1;
    }
    return longest;
  };
}

/** The runs that carry on from `run` across small edits, nearest first, and not before `floor` in the answer. */
function* follow(run: Run, direction: Direction, answer: Codes, source: Codes, floor: number): Generator<Run> {
  const neighbourOf = (from: Run): Run | undefined => {
    const edge = direction === 1 ? from.length : -1;
    for (let edit = 0; edit <= 2 * GAP; edit++) {
      for (let added = Math.max(0, edit - GAP); added <= Math.min(edit, GAP); added++) {
        const inAnswer = from.inAnswer + edge + direction * added;
        const inSource = from.inSource + edge + direction * (edit - added);
        const length = commonLength(answer, inAnswer, source, inSource, direction, floor);
        const back = direction === 1 ? 0 : length - 1;
        if (length >= NEIGHBOUR) return { inAnswer: inAnswer - back, inSource: inSource - back, length };
      }
    }
    return undefined;
  };
  for (let next = neighbourOf(run); next; next = neighbourOf(next)) yield next;
}

function commonLength(answer: Codes, a: number, source: Codes, s: number, direction: Direction, floor: number): number {
  const room = direction === 1 ? Math.min(answer.length - a, source.length - s) : Math.min(a - floor, s) + 1;
  let length = 0;
  while (length < room && answer[a + direction * length] === source[s + direction * length]) length++;
  return length;
}
