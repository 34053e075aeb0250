import { LRUCache } from "lru-cache";
import { digest, randomSalt } from "../crypto/digest.js";
import { isJsonObject, JsonError, parseJson } from "../crypto/json.js";
import type { Signer } from "../crypto/keys.js";
import { type Proof, type Verifier, verifyProof, withProof } from "../crypto/proof.js";
import { type Clock, MINUTE } from "../crypto/time.js";
import type { Credential } from "../evidence/credential.js";
import { VC_CONTEXT } from "../evidence/status-list.js";
import { createVerifier } from "./verifier.js";

// Anyone can copy a bundle. Only the agent can sign a verifier's fresh nonce with the credential's key.

export interface Challenge {
  /** The DID or origin of whoever asks. */
  verifier: string;
  nonce: string;
}

/** A W3C Verifiable Presentation. */
export type Presentation = {
  "@context": string[];
  type: string[];
  holder: string;
  verifiableCredential: Credential[];
  proof: Proof;
};

export class PresenterUnproven extends Error {
  readonly code = "presenterUnproven";

  constructor(problem: string) {
    super(`The presenter has not proved that it holds the credential: ${problem}.`);
  }
}

/** Answers a challenge. `verifier` must be the party that you mean to talk to, or it could pass your answer on. */
export function present(credential: Credential, { verifier, nonce }: Challenge, signer: Signer): Promise<Presentation> {
  const presentation = {
    "@context": [VC_CONTEXT],
    type: ["VerifiablePresentation"],
    holder: signer.did,
    verifiableCredential: [credential],
  };
  return withProof(presentation, signer, { proofPurpose: "authentication", domain: verifier, challenge: nonce });
}

const CHALLENGE_LIFETIME = 2 * MINUTE;
const MAX_OPEN_CHALLENGES = 10_000;

/**
 * The verifier's side. It needs no network, and keeps its open challenges in memory.
 *
 * @example
 * const challenger = new Challenger("https://payments.example.com");
 * const presentation = await askAgent(challenger.challenge());
 * await challenger.confirm(presentation, admission.credentialId);
 */
export class Challenger {
  readonly #lapsesAt = new LRUCache<string, number>({ max: MAX_OPEN_CHALLENGES });
  readonly #keys: Verifier = createVerifier();

  constructor(
    private readonly verifier: string,
    private readonly clock: Clock = Date.now,
  ) {}

  /** Good for one answer, within two minutes. */
  challenge(): Challenge {
    const nonce = randomSalt();
    this.#lapsesAt.set(nonce, this.clock() + CHALLENGE_LIFETIME);
    return { verifier: this.verifier, nonce };
  }

  /** Resolves to the agent's DID. It does not check the credential: take its id from a verified bundle. */
  async confirm(answer: unknown, credentialId: string): Promise<string> {
    const presentation = readPresentation(answer);
    const { proof, holder, verifiableCredential } = presentation;
    const [credential = null] = [verifiableCredential].flat();
    const now = this.clock();
    if (!this.#spend(proof.challenge, now)) throw new PresenterUnproven("the nonce is unknown, used or too old");
    if (proof.domain !== this.verifier) throw new PresenterUnproven("it answers another verifier");
    if (digest(credential) !== credentialId) throw new PresenterUnproven("it presents another credential");
    if (typeof holder !== "string" || holder !== credential?.credentialSubject?.id)
      throw new PresenterUnproven("it is not the credential's subject");
    const result = await verifyProof(
      presentation,
      proof,
      { signer: holder, now, purpose: "authentication" },
      this.#keys,
    );
    if (result.state !== "valid") throw new PresenterUnproven(result.reason);
    return holder;
  }

  /** With no await in between, so that two copies of one answer cannot both find the nonce. */
  #spend(nonce = "", now: number): boolean {
    const lapsesAt = this.#lapsesAt.get(nonce) ?? 0;
    return this.#lapsesAt.delete(nonce) && now < lapsesAt;
  }
}

function readPresentation(answer: unknown): Presentation {
  try {
    const value = parseJson(typeof answer === "string" ? answer : JSON.stringify(answer));
    if (isJsonObject(value) && isJsonObject(value.proof)) return value as Presentation;
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
  }
  throw new PresenterUnproven("its answer is not a signed presentation");
}
