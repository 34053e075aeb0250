import type { Clock } from "../crypto/time.js";
import type { InputRecord, Scalar } from "./input.js";
import { isUncertain } from "./record.js";
import { findCycle, type Reference, type References, type SignalAuthority, sourcesOf } from "./reference.js";
import { beliefsAt } from "./resolution.js";
import { createResolver } from "./resolver.js";
import { isShortScalar } from "./values.js";

/** A value bound to its authority, age and provenance. While it is uncertain, it has no `value`. */
export type Belief = Readonly<InputRecord<Scalar>>;

export interface BeliefsOptions {
  authorities: Record<string, SignalAuthority<void, Scalar>>;
  references: Record<string, Reference<Scalar>>;
  clock?: Clock;
}

/** An action is costly unless it is marked reversible. Only a reversible one may use a cached answer. */
export interface Use {
  reversible?: boolean;
}

export interface Beliefs {
  /**
   * Asks a belief's authority now. Never rejects: a failure makes the belief uncertain.
   *
   * @example
   * const { state, value, source, asOf } = await beliefs.resolve("balance");
   */
  resolve(name: string, use?: Use): Promise<Belief>;

  /**
   * Runs `act` only if every named belief is certain at this moment. Otherwise throws {@link UncertainBeliefs}.
   *
   * @example
   * await beliefs.guard(["balance"], ({ balance }) => transfer(balance.value));
   */
  guard<Name extends string, Result>(
    names: readonly Name[],
    act: (beliefs: Record<Name, Belief>) => Result | Promise<Result>,
    use?: Use,
  ): Promise<Result>;
}

/** An action was blocked. `unknown` is what to show the person it is escalated to. */
export class UncertainBeliefs extends Error {
  readonly code = "uncertainBeliefs";

  constructor(readonly unknown: Belief[]) {
    super(
      `could not establish ${unknown.map(({ name, source, reason }) => `${name} (${source}: ${reason})`).join(", ")}`,
    );
  }
}

/** A reference that could never be resolved. */
export class InvalidReference extends Error {
  readonly code = "invalidReference";
}

/**
 * Holds beliefs as references to their authorities. Throws {@link InvalidReference} unless every chain ends in one.
 *
 * @example
 * const beliefs = holdBeliefs({
 *   authorities: { bank: { ask: async () => ({ value: await bank.balance(), asOf: Date.now() }) } },
 *   references: { balance: { authorities: ["bank"], maxAge: 60_000 } },
 * });
 */
export function holdBeliefs(options: BeliefsOptions): Beliefs {
  const { clock = Date.now } = options;
  const authorities = new Map(Object.entries(options.authorities));
  const references = new Map(Object.entries(options.references));
  for (const [name, reference] of references) {
    const problem = problemWith(name, reference, references, authorities);
    if (problem) throw new InvalidReference(`the reference ${name} ${problem}`);
  }
  const resolver = createResolver(authorities, clock, isShortScalar);

  async function resolveAll(names: readonly string[], use: Use = {}): Promise<Map<string, Belief>> {
    const resolution = await resolver.resolve(references, names, undefined, { reversible: use.reversible === true });
    // Frozen, so that no consumer can relabel an inference as a direct read.
    return new Map(
      [...beliefsAt(resolution, clock())].map(([name, belief]) => [name, Object.freeze(belief) as Belief]),
    );
  }

  return {
    resolve: async (name, use) => (await resolveAll([name], use)).get(name) as Belief,
    async guard(names, act, use) {
      const beliefs = await resolveAll(names, use);
      const unknown = [...beliefs.values()].filter(isUncertain);
      if (unknown.length > 0) throw new UncertainBeliefs(unknown);
      return act(Object.fromEntries(beliefs) as Parameters<typeof act>[0]);
    },
  };
}

function problemWith(
  name: string,
  reference: Reference,
  references: References,
  authorities: ReadonlyMap<string, unknown>,
): string | undefined {
  const [links, known] = "from" in reference ? [reference.from, references] : [reference.authorities, authorities];
  if (!links?.length) return "names neither authorities nor references to derive it from";
  const missing = links.find((link) => !known.has(link));
  if (missing !== undefined) return `names ${missing}, which is not defined`;
  if (!("from" in reference)) {
    return Number.isFinite(reference.maxAge) && reference.maxAge >= 0 ? undefined : "needs a maxAge in milliseconds";
  }
  const cycle = findCycle(name, (link) => sourcesOf(references.get(link)));
  return cycle && `goes round in a circle: ${cycle.join(" → ")}`;
}
