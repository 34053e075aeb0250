import { utf8ToBytes } from "@noble/hashes/utils.js";
import { base64 } from "@scure/base";
import { digest } from "../crypto/digest.js";
import { canonicalJson, type JsonObject } from "../crypto/json.js";
import { createProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import type { EvidenceBundle } from "../evidence/bundle.js";
import type { Credential } from "../evidence/credential.js";
import type { PublishedPolicy } from "../policy/published.js";
import { NS, ourExt } from "../protocol/catalogue.js";
import { TaskError } from "../protocol/errors.js";
import type * as Payload from "../protocol/payloads.js";
import { Connection, type ConnectOptions } from "./connection.js";
import { fetchEvidence } from "./evidence.js";
import { checkOffer, type Offer } from "./offer.js";

export interface Admission {
  credentialId: string;
  credential: Credential;
}

export type DecideOptions = Omit<Payload.DecideRequest, "action" | "ext" | "extCritical">;

/** The `criterionId` of each trial in an exam. */
export function trialsIn(opened: Payload.ApplyResponse): string[] {
  const { trials } = ourExt(opened);
  return Array.isArray(trials) ? trials.map(String) : [];
}

const withNonce = (submission: JsonObject): JsonObject => ({ ...submission, [NS]: { nonce: crypto.randomUUID() } });

/**
 * A candidate, and afterwards an admitted agent.
 *
 * @example
 * const agent = new AgentClient({ url, signer: await readKeyFile("key.json") });
 * const { applicationId, witnessDraw } = await agent.apply("deployment-rules", { statement: "How I read the rules." });
 * await agent.respond(applicationId, witnessDraw.criteria.map((item) => ({ ...item, answer: think(item.prompt) })));
 * const { credential } = await agent.collect(applicationId, { wait: 60_000 });
 */
export class AgentClient {
  readonly did: string;
  readonly connection: Connection;

  constructor(options: ConnectOptions) {
    this.did = options.signer.did;
    this.connection = new Connection(options);
  }

  /** The current version of a policy. Its id may be left out when the gate has only one. */
  async policy(id?: string): Promise<PublishedPolicy> {
    return this.connection.get(`/policies/${await this.#currentVersion(id)}`);
  }

  /**
   * `policy` is an id, `<id>/<version>` or the policy's URL. The submission is any JSON object. If another agent has
   * used the same one, as a replica would, it is sent again with a nonce added.
   */
  apply(policy: string | undefined, submission: JsonObject): Promise<Payload.ApplyResponse> {
    return this.#apply(policy, submission);
  }

  /**
   * Applies again while admitted. Each credential in force earns one such application that uses no daily attempt, and
   * stays in force until the new one replaces it. Otherwise this is an ordinary application.
   */
  renew(policy?: string, submission: JsonObject = {}): Promise<Payload.ApplyResponse> {
    return this.#apply(policy, withNonce(submission), { [NS]: { renew: true } });
  }

  /**
   * Takes one step in a trial, between `apply` and `respond`. {@link trialsIn} gives the criteria that are trials.
   *
   * @example
   * const { request } = await agent.trial(applicationId, criterionId, { do: "next" });
   * const { result } = await agent.trial(applicationId, criterionId, { do: "act", action: request.action });
   */
  trial(applicationId: string, criterionId: string, step: Payload.TrialStep): Promise<Payload.TrialResponse> {
    return this.connection.send("trial", { applicationId, criterionId, step });
  }

  respond(applicationId: string, answers: Payload.RespondRequest["answers"]): Promise<Payload.RespondResponse> {
    const bare = answers.map(({ criterionId, answer }) => ({ criterionId, answer }));
    return this.connection.send("respond", { agent: this.did, applicationId, answers: bare });
  }

  /** Asks for the offer and checks it, without signing. */
  async requestOffer(applicationId: string): Promise<Offer> {
    const { offer } = await this.connection.send("requestOffer", { applicationId });
    return checkOffer(this.connection, offer, applicationId);
  }

  /** Checks the offer and counter-signs its credential. `wait` is how long to keep asking for it, in milliseconds. */
  async collect(applicationId: string, { wait = 0 }: { wait?: number } = {}): Promise<Admission> {
    const { signer, clock } = this.connection;
    const offer = await this.#whileRetryable(wait, () => this.requestOffer(applicationId));
    const offered = offer.payload.credential;
    // Dated from the offer, so that signing it again gives the same credential.
    const proof = await createProof(offered, signer, {
      created: offer.issuedAt ?? timestamp(clock()),
      proofPurpose: "assertionMethod",
    });
    const credential: Credential = { ...offered, proof: [offered.proof, proof] };
    const credentialId = digest(credential);
    const payload = {
      applicationId,
      credentialDigest: credentialId,
      counterSigned: true as const,
      ext: { [NS]: { credential } },
    };
    await this.connection.send("counterSign", payload, { threadId: offer.threadId ?? offer.id });
    return { credentialId, credential };
  }

  /** The bundle that lets anyone verify this admission offline. Its signed status is as of now. */
  evidence(credentialId: string): Promise<EvidenceBundle> {
    return fetchEvidence(this.connection, credentialId);
  }

  /** Asks whether this agent may act. Anything but ALLOW is an answer, not an error. */
  decide(action: Omit<Payload.Action, "agent">, options: DecideOptions = {}): Promise<Payload.Decision> {
    return this.connection.send("decide", { ...options, action: { ...action, agent: this.did } });
  }

  /** Says whether the agent obeyed a decision. */
  reportEnforcement(decisionId: string, result: Payload.ReportRequest["result"]): Promise<Payload.ReportResponse> {
    return this.connection.send("report", { decisionId, stage: "enforcement", result });
  }

  delegate(terms: Omit<Payload.DelegateRequest, "ext" | "extCritical">): Promise<Payload.DelegateResponse> {
    return this.connection.send("delegate", terms);
  }

  withdraw(delegationId: string): Promise<Payload.WithdrawResponse> {
    return this.connection.send("withdraw", { delegationId });
  }

  async #apply(policy: string | undefined, submission: JsonObject, ext?: Payload.Ext): Promise<Payload.ApplyResponse> {
    const policyRef = policy?.includes("/") ? policy : await this.#currentVersion(policy);
    const send = (sent: JsonObject): Promise<Payload.ApplyResponse> =>
      this.connection.send("apply", {
        agent: this.did,
        policyRef,
        submissionDigest: digest(sent),
        submissionRef: `data:application/json;base64,${base64.encode(utf8ToBytes(canonicalJson(sent)))}`,
        ext,
      });
    try {
      return await send(submission);
    } catch (error) {
      if (!(error instanceof TaskError && error.code.endsWith(":submissionReused"))) throw error;
      return send(withNonce(submission));
    }
  }

  async #currentVersion(id: string | undefined): Promise<string> {
    const { policies } = await this.connection.about();
    const [policy, another] = policies.filter((each) => each.id === (id ?? each.id));
    if (policy && !another) return `${policy.id}/${policy.version}`;
    const known = policies.map((each) => each.id).join(", ") || "none";
    throw new TaskError("agent-admission/apply:policyUnknown", `Name one of the gate's policies: ${known}.`);
  }

  async #whileRetryable<Result>(wait: number, attempt: () => Promise<Result>): Promise<Result> {
    const { clock } = this.connection;
    for (const deadline = clock() + wait; ; ) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof TaskError && error.retryable) || clock() >= deadline) throw error;
        const pause = Math.min(Math.max((error.retryAfter ?? 0) - clock(), 1000), deadline - clock());
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  }
}
