import { LRUCache } from "lru-cache";
import type { Clock } from "../crypto/time.js";
import { PROVENANCES } from "./input.js";
import { type Answer, DEFAULT_TIMEOUT, RANKS, type References, type SignalAuthority, sourcesOf } from "./reference.js";
import type { Reply, Resolution, ValueCheck } from "./resolution.js";

export interface Resolver<Subject> {
  /** Asks, all at once, about the named references and those they are derived from. Never rejects. */
  resolve(
    references: References,
    names: readonly string[],
    subject: Subject,
    use: { reversible: boolean },
  ): Promise<Resolution>;
}

const MAX_CACHED_ANSWERS = 10_000;
const MAX_CACHED_CHARACTERS = 16_000_000;
const MAX_TIME = 8.64e15;

export function createResolver<Subject>(
  authorities: ReadonlyMap<string, SignalAuthority<Subject>>,
  clock: Clock,
  isValue: ValueCheck,
): Resolver<Subject> {
  const cache = new LRUCache<string, { answer: Answer; since: number }>({
    max: MAX_CACHED_ANSWERS,
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: ({ answer }, key) => key.length + JSON.stringify(answer).length,
  });

  async function consult(source: string, name: string, subject: Subject, reuseFor: number): Promise<Answer> {
    const authority = authorities.get(source);
    if (!authority) return { failure: "authority-not-configured" };
    const ask = (): Promise<Answer> => askInTime(authority, name, subject, isValue);
    if (authority.cache === false) return ask();
    const key = JSON.stringify([source, authority.cacheKey?.(name, subject) ?? [name, subject]]);
    const cached = cache.get(key);
    if (cached && reuseFor > 0 && clock() - cached.since <= reuseFor) return cached.answer;
    const answer = await ask();
    // After a failure, not even a reversible action may use the earlier value.
    if ("failure" in answer) cache.delete(key);
    else cache.set(key, { answer, since: Math.min(answer.asOf, clock()) });
    return answer;
  }

  /** A lower rank is never asked. An authority that is not configured might be of the highest. */
  function highestRanked(sources: readonly string[]): string[] {
    const rankOf = (source: string): number => RANKS.indexOf(authorities.get(source)?.rank ?? "system");
    const highest = Math.min(...sources.map(rankOf));
    return sources.filter((source) => rankOf(source) === highest);
  }

  return {
    async resolve(references, wanted, subject, { reversible }) {
      const names = withSources(references, wanted);
      const asked = names.map(async (name): Promise<[string, Reply[]]> => {
        const reference = references.get(name);
        if (!reference || "from" in reference) return [name, []];
        // Only half of maxAge, so that a cached answer does not go stale before the decision is made.
        const reuseFor = reversible ? reference.maxAge / 2 : 0;
        const replies = highestRanked(reference.authorities).map(async (source) => ({
          source,
          ...(await consult(source, name, subject, reuseFor)),
        }));
        return [name, await Promise.all(replies)];
      });
      return { references, isValue, replies: new Map(await Promise.all(asked)) };
    },
  };
}

function withSources(references: References, wanted: readonly string[]): string[] {
  const names = new Set(wanted);
  // A set's iterator visits what is added along the way.
  for (const name of names) for (const source of sourcesOf(references.get(name))) names.add(source);
  return [...names];
}

async function askInTime<Subject>(
  authority: SignalAuthority<Subject>,
  name: string,
  subject: Subject,
  isValue: ValueCheck,
): Promise<Answer> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<Answer>((resolve) => {
    timer = setTimeout(resolve, authority.timeout ?? DEFAULT_TIMEOUT, { failure: "timed-out" });
  });
  try {
    return checked(await Promise.race([authority.ask(name, subject), late]), isValue);
  } catch {
    return { failure: "unreachable" };
  } finally {
    clearTimeout(timer);
  }
}

/** An authority may be plain JavaScript, and a time that is not a number would pass every test of age. */
function checked(answer: Answer | undefined, isValue: ValueCheck): Answer {
  if (!answer) return { failure: "no-value" };
  if ("failure" in answer) return { failure: String(answer.failure) };
  const { value, asOf, provenance = "direct" } = answer;
  const isTime = Number.isFinite(asOf) && Math.abs(asOf) <= MAX_TIME;
  return isValue(value) && isTime && PROVENANCES.includes(provenance)
    ? { value, asOf: Math.floor(asOf), provenance }
    : { failure: "malformed-answer" };
}
