import { base64 } from "@scure/base";
import { canonicalJson } from "../crypto/json.js";
import { leafHash, verifyInclusion } from "../crypto/merkle.js";
import { sha256Hex } from "../crypto/sha256.js";
import type { EvidenceBundle } from "../evidence/bundle.js";
import type { Entry, ProvenEntry } from "../evidence/entries.js";
import { NS, ourExt } from "../protocol/catalogue.js";
import type * as Payload from "../protocol/payloads.js";
import type { DecideOptions } from "./agent.js";
import { sendAuthorize } from "./authorization.js";
import { openGateCheckpoint } from "./checkpoint.js";
import { Connection, type ConnectOptions, GateError } from "./connection.js";
import { fetchEvidence } from "./evidence.js";

export interface Status extends Payload.StatusResponse {
  standing: "admitted" | "sandboxed" | "suspended" | "expired" | "revoked";
  policy: string;
  policyVersion: string;
  validUntil: string;
  /** The operations that the credential covers now. */
  scope: string[];
}

/**
 * A service that checks agents' admission, and enforces decisions.
 *
 * @example
 * const relyingParty = new RelyingPartyClient({ url, signer, gate: "did:key:z6Mk…" });
 * const { standing } = await relyingParty.status({ agent, policy: "payments" });
 */
export class RelyingPartyClient {
  readonly did: string;
  readonly connection: Connection;

  constructor(options: ConnectOptions) {
    this.did = options.signer.did;
    this.connection = new Connection(options);
  }

  async status({
    agent,
    credentialId,
    policy,
  }: {
    agent?: string;
    credentialId?: string;
    policy?: string;
  }): Promise<Status> {
    const ext = policy === undefined ? undefined : { [NS]: { policy } };
    const status = await this.connection.send("status", { agent, credentialId, ext });
    return { ...status, ...ourExt(status) } as Status;
  }

  /** The credential's evidence bundle, to give to `verify` from admission-gate/verify. */
  evidence(credentialId: string): Promise<EvidenceBundle> {
    return fetchEvidence(this.connection, credentialId);
  }

  /** The entry with this digest, once it is proved to be under a checkpoint that the gate signed. */
  async entry(evidenceDigest: string): Promise<Entry> {
    const { connection } = this;
    const { entry, index, inclusion, checkpoint } = await connection.get<ProvenEntry>(
      `/ledger/entries/${encodeURIComponent(evidenceDigest)}`,
    );
    const tree = await openGateCheckpoint(connection, checkpoint);
    const leaf = canonicalJson(entry);
    if (
      sha256Hex(leaf) === evidenceDigest &&
      verifyInclusion(leafHash(leaf), index, inclusion.map(base64.decode), tree)
    )
      return entry;
    throw new GateError("replyUntrusted", "The entry is not proved to be in the gate's ledger.");
  }

  decide(action: Payload.Action, options: DecideOptions = {}): Promise<Payload.Decision> {
    return this.connection.send("decide", { ...options, action });
  }

  /**
   * Do this right before a costly action, and go ahead only on ALLOW. `reportWithin` promises to report the execution
   * within so many seconds; until then the gate holds back a repeat of the action.
   */
  redeem(
    grant: string,
    action: Payload.Action,
    { reportWithin }: { reportWithin?: number } = {},
  ): Promise<Payload.Decision> {
    return this.connection.send("redeem", { grant, action, reportWithin });
  }

  /**
   * Decides and redeems in one request. Do this right before the action, and go ahead only on ALLOW.
   * If it rejects with an error that has a `decisionId`, the gate may have allowed it: report that execution as `failed`.
   *
   * @example
   * const { outcome, decisionId } = await relyingParty.authorize(action, { reportWithin: 60 });
   */
  authorize(
    action: Payload.Action,
    options: DecideOptions & { reportWithin?: number } = {},
  ): Promise<Payload.Decision> {
    return sendAuthorize(this.connection, { ...options, action });
  }

  report(
    decisionId: string,
    stage: Payload.ReportRequest["stage"],
    result: Payload.ReportRequest["result"],
  ): Promise<Payload.ReportResponse> {
    return this.connection.send("report", { decisionId, stage, result });
  }
}
