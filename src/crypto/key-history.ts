import { digest } from "./digest.js";
import { isJsonObject } from "./json.js";
import { didKeyOf, ed25519KeyOf, type Signer, type VerifySignature } from "./keys.js";
import { createProof, type Proof, type Verifier, verifyProof } from "./proof.js";
import { parseTimestamp } from "./time.js";

/** A succession, which both keys sign. Where `to` is `from`, it only commits to the next key. */
export type KeyChange = {
  type: typeof KEY_CHANGE;
  /** The gate's first DID. */
  gate: string;
  /** The digest of the change before. */
  previous: string | null;
  from: string;
  to: string;
  /** The digest of the only DID that may follow `to`. */
  next: string | null;
  /** The ledger as `from` left it: its size, and its last entry's digest. The next entry records this change. */
  ledger: { size: number; head: string | null };
  at: string;
  proof: Proof[];
};

const KEY_CHANGE = "GateKeyChange";

export const MAX_KEY_CHANGES = 500;

/** `conflict` means that a history holds, but departs from one that was seen before. */
export class KeyHistoryError extends Error {
  constructor(
    readonly code: "keyHistoryInvalid" | "keyHistoryConflict",
    message: string,
  ) {
    super(message);
  }
}

const invalid = (problem: string): KeyHistoryError => new KeyHistoryError("keyHistoryInvalid", problem);

/** The keys that a gate has had, in order. Every change in one has been verified. */
export class KeyHistory {
  private constructor(
    /** The gate's first DID, which is the origin of its checkpoints. */
    readonly first: string,
    readonly changes: readonly KeyChange[],
  ) {}

  /** For a gate of which nothing is known but one DID. */
  static of(gate: string): KeyHistory {
    return new KeyHistory(gate, []);
  }

  /** Verifies a list of changes. `gate` is the DID that the caller trusts, which must be one of its keys. */
  static async open(changes: unknown, gate: string, verifySignature: VerifySignature): Promise<KeyHistory> {
    if (!Array.isArray(changes)) throw invalid("it is not a list of changes");
    if (changes.length > MAX_KEY_CHANGES) throw invalid(`it has over ${MAX_KEY_CHANGES} changes`);
    let history = KeyHistory.of(isKeyChange(changes[0]) ? changes[0].gate : gate);
    for (const change of changes) history = await history.with(change, verifySignature);
    if (!history.has(gate)) throw invalid(`${gate} is not one of its keys`);
    return history;
  }

  get current(): string {
    return this.changes.at(-1)?.to ?? this.first;
  }

  /** Oldest first. */
  get dids(): string[] {
    return [...new Set([this.first, ...this.changes.map(({ to }) => to)])];
  }

  /** The digest of the only DID that may follow the current one, if there is a commitment. */
  get next(): string | null {
    return this.changes.at(-1)?.next ?? null;
  }

  has(did: string | undefined): boolean {
    return did === this.first || this.changes.some(({ to }) => to === did);
  }

  /** The succession that ended this key's term. */
  retirementOf(did: string): KeyChange | undefined {
    return this.changes.find(({ from, to }) => from === did && to !== did);
  }

  /** Why `to` cannot be appointed now, if it cannot. For the current key, why it cannot make a commitment. */
  objectionTo(to: string): string | undefined {
    if (this.changes.length >= MAX_KEY_CHANGES) return `a gate's keys can change at most ${MAX_KEY_CHANGES} times`;
    if (to === this.current) return this.next ? "a commitment stands, and only a rotation replaces it" : undefined;
    if (this.has(to)) return `${to} has been retired, and cannot return`;
    return this.next && this.next !== digest(to) ? `${to} is not the key that was committed to` : undefined;
  }

  /** This history with one more change, once that is verified. */
  async with(change: unknown, verifySignature: VerifySignature): Promise<KeyHistory> {
    const problem = await this.#problemWith(change, verifySignature);
    if (problem) throw invalid(`change ${this.changes.length + 1}: ${problem}`);
    return new KeyHistory(this.first, [...this.changes, change as KeyChange]);
  }

  /** The longer of this history and another, which must agree as far as the shorter goes. Nothing seen is forgotten. */
  async learn(changes: unknown, verifySignature: VerifySignature): Promise<KeyHistory> {
    if (digest(changes) === digest(this.changes)) return this;
    const shown = await KeyHistory.open(changes, this.first, verifySignature);
    const shared = Math.min(shown.changes.length, this.changes.length);
    if (shared > 0 && digest(shown.changes[shared - 1]) !== digest(this.changes[shared - 1])) {
      throw new KeyHistoryError("keyHistoryConflict", "it departs from the key history that was seen before");
    }
    return shown.changes.length > this.changes.length ? shown : this;
  }

  async #problemWith(change: unknown, verifySignature: VerifySignature): Promise<string | undefined> {
    if (!isKeyChange(change)) return "it is malformed";
    const last = this.changes.at(-1);
    if (change.gate !== this.first || change.from !== this.current || change.previous !== linkTo(last))
      return "it does not follow the one before";
    if (last && change.ledger.size <= last.ledger.size) return "it lies before the last one in the ledger";
    if (change.to === change.from && !change.next) return "it changes nothing";
    return this.objectionTo(change.to) ?? problemWithProofs(change, verifySignature);
  }
}

const linkTo = (change: KeyChange | undefined): string | null => (change ? digest(change) : null);

export interface KeyChangeTerms extends Pick<KeyChange, "ledger" | "at"> {
  from: Signer;
  to: Signer;
  /** The DID to commit to. */
  next?: string;
}

export async function signKeyChange(history: KeyHistory, terms: KeyChangeTerms): Promise<KeyChange> {
  const { from, to, next, ledger, at } = terms;
  const change: Omit<KeyChange, "proof"> = {
    ...{ type: KEY_CHANGE, gate: history.first, previous: linkTo(history.changes.at(-1)) },
    ...{ from: from.did, to: to.did, next: next === undefined ? null : digest(next), ledger, at },
  };
  const signers = from.did === to.did ? [from] : [from, to];
  const proofs = signers.map((signer) => createProof(change, signer, { proofPurpose: "assertionMethod" }));
  return { ...change, proof: await Promise.all(proofs) };
}

function isKeyChange(value: unknown): value is KeyChange {
  if (!isJsonObject(value) || !isJsonObject(value.ledger)) return false;
  const { type, gate, from, to, previous, next, ledger, at, proof } = value;
  return (
    type === KEY_CHANGE &&
    [gate, from, to].every((did) => typeof did === "string" && ed25519KeyOf(did)) &&
    [previous, next, ledger.head].every((each) => each === null || typeof each === "string") &&
    Number.isSafeInteger(ledger.size) &&
    parseTimestamp(at) !== undefined &&
    Array.isArray(proof)
  );
}

async function problemWithProofs(change: KeyChange, verifySignature: VerifySignature): Promise<string | undefined> {
  const signers = [...new Set([change.from, change.to])];
  if (change.proof.length !== signers.length) return "it does not have one proof for each of its keys";
  const verifier: Verifier = {
    verifySignature,
    // A gate's keys lie in their DIDs, so no resolver has to be loaded.
    async resolveKeys(did) {
      const bytes = ed25519KeyOf(did) as Uint8Array;
      return [{ id: didKeyOf(bytes).keyId, purposes: ["assertionMethod"], curve: "Ed25519", bytes }];
    },
  };
  for (const [i, signer] of signers.entries()) {
    const result = await verifyProof(change, change.proof[i], { signer, now: Date.parse(change.at) }, verifier);
    if (result.state !== "valid") return `it is not signed by ${signer}: ${result.reason}`;
  }
  return undefined;
}
