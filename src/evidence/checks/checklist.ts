import type { z } from "zod";
import type { KeyHistory } from "../../crypto/key-history.js";
import type { PolicyTerms } from "../../policy/published.js";
import type { Entries, SignedStatus } from "../bundle.js";
import type { Credential } from "../credential.js";

/** What a verifier establishes, in order. */
const CLAIMS = {
  keys: "Each of the gate's keys was appointed by the one before",
  signatures: "The gate and the agent both signed the credential",
  ledger: "The entries are under a checkpoint that the gate signed",
  entries: "The entries belong to this application and this agent",
  gates: "The exam was passed, and a supervisor approved that result",
  policy: "The policy is the one that the credential names",
  score: "The score meets the published threshold",
  tier: "The tier and scope follow from the published scope function",
  verdict: "The agent was admitted, not sandboxed",
  validity: "The credential is within its validity",
  status: "The gate signed a status for this bundle",
  witnesses: "Each witness that you named co-signed a history that holds the admission",
  standing: "The credential was in force at that time",
  freshness: "The status is fresh",
  supervisor: "The approver is a supervisor whom you named",
  approval: "The supervisor signed an approval of this very admission",
  members: "Nothing was added to the bundle",
} as const;

type CheckState = "established" | "refuted" | "unknown";

export interface Check {
  name: keyof typeof CLAIMS;
  claim: string;
  state: CheckState;
  /** Why it is not established. May quote the bundle, so show it as text. */
  reason?: string;
}

class Finding extends Error {
  constructor(
    readonly code: Exclude<CheckState, "established">,
    reason: string,
  ) {
    super(reason);
  }
}

export const refuted = (reason: string): Error => new Finding("refuted", reason);
export const unknown = (reason: string): Error => new Finding("unknown", reason);

export function ensure(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw refuted(otherwise);
}

/** What earlier checks hand to later ones. */
interface Established {
  keys: KeyHistory;
  credential: Credential;
  /** The entries proved to be under the checkpoint. They are not yet known to be about this credential. */
  proven: Partial<Entries>;
  entries: Entries;
  supervisor: string;
  terms: PolicyTerms;
  status: SignedStatus;
}

export type Known<Name extends keyof Established> = Pick<Established, Name>;

/** Returns the earlier results that a check needs. If one was not established, the check ends as unknown. */
export function given<Needed extends Partial<Established>>(facts: Needed): Known<keyof Needed & keyof Established> {
  if (Object.values<unknown>(facts).includes(undefined)) throw unknown("it rests on a check above");
  return facts as Established;
}

/** Reads one part of the bundle. A missing part makes the check unknown, and a malformed one fails it. */
export function part<Shape>(value: unknown, name: string, shape: z.ZodType): Shape {
  if (value === undefined) throw unknown(`the bundle lacks ${name}`);
  const [issue] = shape.safeParse(value).error?.issues ?? [];
  ensure(!issue, `${[name, ...(issue?.path ?? [])].join(".")} is malformed`);
  return value as Shape;
}

export class Checklist {
  readonly checks: Check[] = [];

  /** Runs one check and records its result. Resolves to the check's value if it passed. */
  async establish<Fact>(name: Check["name"], check: () => Fact | Promise<Fact>): Promise<Fact | undefined> {
    const claim = CLAIMS[name];
    try {
      const fact = await check();
      this.checks.push({ name, claim, state: "established" });
      return fact;
    } catch (error) {
      if (!(error instanceof Finding)) throw error;
      this.checks.push({ name, claim, state: error.code, reason: error.message });
      return undefined;
    }
  }

  /** A known "no" wins: finding out the rest could not change it. */
  get state(): CheckState {
    const states = this.checks.map(({ state }) => state);
    return (["refuted", "unknown"] as const).find((state) => states.includes(state)) ?? "established";
  }
}
