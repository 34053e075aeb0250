import type * as Payload from "../messages/payloads.js";
import { Connection, type ConnectOptions } from "./connection.js";

type Application = Pick<Payload.ApproveRequest, "applicationId" | "agent">;

/** The human gate. Every decision is a document signed with the supervisor's own key. */
export class SupervisorClient {
  readonly did: string;
  readonly connection: Connection;

  constructor(options: ConnectOptions) {
    this.did = options.signer.did;
    this.connection = new Connection(options);
  }

  approve({ applicationId, agent }: Application, note?: string): Promise<Payload.ApproveResponse> {
    return this.connection.send("approve", { applicationId, agent, decision: "approve", note });
  }

  deny({ applicationId, agent }: Application, note?: string): Promise<Payload.ApproveResponse> {
    return this.connection.send("approve", { applicationId, agent, decision: "deny", note });
  }

  revoke(
    { credentialId, agent }: Pick<Payload.RevokeRequest, "credentialId" | "agent">,
    reason: string,
  ): Promise<Payload.RevokeResponse> {
    return this.connection.send("revoke", { credentialId, agent, reason });
  }

  review(
    { decisionId, actionDigest }: Pick<Payload.ReviewRequest, "decisionId" | "actionDigest">,
    decision: Payload.ReviewRequest["decision"],
    note?: string,
  ): Promise<Payload.ReviewResponse> {
    return this.connection.send("review", { decisionId, actionDigest, decision, note });
  }

  withdrawDelegation(delegationId: string): Promise<Payload.WithdrawResponse> {
    return this.connection.send("withdraw", { delegationId });
  }
}
