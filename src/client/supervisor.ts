import { type ApprovalStatement, signApproval } from "../evidence/approval.js";
import type { EvidenceBundle } from "../evidence/bundle.js";
import { NS } from "../protocol/catalogue.js";
import { TaskError } from "../protocol/errors.js";
import type * as Payload from "../protocol/payloads.js";
import type { ActionSummary, ActionView, ActivityQuery } from "../views/activity.js";
import type { AgentsQuery, AgentView, StandingView } from "../views/agent.js";
import type { ApplicationView } from "../views/application.js";
import { approvedTermsOf } from "../views/approved-terms.js";
import type { EscalationView } from "../views/escalation.js";
import type { Insight } from "../views/insight.js";
import type { LedgerPage, LedgerQuery } from "../views/ledger.js";
import type { Overview } from "../views/overview.js";
import type { Page, TwoWayPage } from "../views/page.js";
import type { QueueItem, QueueQuery } from "../views/queue.js";
import { Connection, type ConnectOptions, GateError } from "./connection.js";
import { fetchEvidence } from "./evidence.js";

type Application = Pick<Payload.ApproveRequest, "applicationId" | "agent">;
type Suspension = Pick<Payload.SuspendRequest, "policy" | "agent">;

/** What may not be read may not be approved either, and the approval's own refusal says why. */
function leaveToTheGate(error: unknown): undefined {
  if (error instanceof GateError && (error.status === 403 || error.status === 404)) return undefined;
  if (error instanceof TaskError && error.code === "permissionDenied") return undefined;
  throw error;
}

/**
 * A supervisor. Every decision is a document signed with the supervisor's own key. Reads use a short session, which
 * a signature opens and renews.
 *
 * @example
 * const { items } = await supervisor.list({ kind: "application" });
 * const read = await supervisor.application(items[0].id);
 * await supervisor.approve({ applicationId: read.id, agent: read.agent, read }, "Read in full.");
 */
export class SupervisorClient {
  readonly did: string;
  readonly connection: Connection;
  #token: Promise<string> | undefined;

  constructor(options: ConnectOptions) {
    this.did = options.signer.did;
    this.connection = new Connection(options);
  }

  /** Applications and escalations: by default those that wait, oldest first. */
  list(query?: QueueQuery): Promise<Page<QueueItem>> {
    return this.#read("/supervisor/queue", query);
  }

  application(id: string): Promise<ApplicationView> {
    return this.#read(`/supervisor/applications/${encodeURIComponent(id)}`);
  }

  escalation(id: string): Promise<EscalationView> {
    return this.#read(`/supervisor/escalations/${encodeURIComponent(id)}`);
  }

  /** Standings, the most recently changed first. */
  agents(query?: AgentsQuery): Promise<Page<StandingView>> {
    return this.#read("/supervisor/agents", query);
  }

  agent(did: string): Promise<AgentView> {
    return this.#read(`/supervisor/agents/${encodeURIComponent(did)}`);
  }

  /** Actions, newest first: one item for each, however many decisions it took. */
  activity(query?: ActivityQuery): Promise<TwoWayPage<ActionSummary>> {
    return this.#read("/supervisor/activity", query);
  }

  /** The pages of {@link activity} in turn. Here `limit` counts the actions of them all, and by default there is none. */
  async *allActivity(query: Omit<ActivityQuery, "before"> = {}): AsyncGenerator<TwoWayPage<ActionSummary>> {
    let { after, limit: left = Infinity } = query;
    do {
      const page = await this.activity({ ...query, after, limit: Math.min(100, left) });
      yield page;
      after = page.next;
      left -= page.items.length;
    } while (after && left > 0);
  }

  /** The whole of an action, by the id of any of its decisions. */
  action(decisionId: string): Promise<ActionView> {
    return this.#read(`/supervisor/actions/${encodeURIComponent(decisionId)}`);
  }

  /** Entries as they are stored, newest first, with proofs for the caller to check. */
  ledger(query?: LedgerQuery): Promise<LedgerPage> {
    return this.#read("/supervisor/ledger", query);
  }

  insight(policy: string, version: string): Promise<Insight> {
    return this.#read(`/supervisor/insight/${encodeURIComponent(policy)}/${encodeURIComponent(version)}`);
  }

  /** A credential's evidence bundle, as the gate gives it. Check it with `verify`. */
  evidence(credentialId: string): Promise<EvidenceBundle> {
    return fetchEvidence(this.connection, credentialId);
  }

  overview(): Promise<Overview> {
    return this.#read("/supervisor/overview");
  }

  /**
   * Also signs a statement of what is granted, for relying parties. Pass the application as you `read` it, or the
   * statement holds whatever the gate shows now. `accepted` must name each referred answer, by its `criterionId`.
   */
  async approve(
    { applicationId, agent, read }: Application & { read?: ApplicationView },
    note?: string,
    accepted: string[] = [],
  ): Promise<Payload.ApproveResponse> {
    const view = read ?? (await this.application(applicationId).catch(leaveToTheGate));
    const statement = view && (await this.#statementOn({ applicationId, agent }, view));
    const ours = { statement, accepted: accepted.length > 0 ? accepted : undefined };
    const ext = (ours.statement ?? ours.accepted) && { [NS]: ours };
    return this.connection.send("approve", { applicationId, agent, decision: "approve", note, ext });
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

  /** Stops one agent and its delegates or, without `agent`, every agent under the policy, until {@link resume}. */
  suspend({ policy, agent }: Suspension, reason: string): Promise<Payload.SuspendResponse> {
    return this.connection.send("suspend", { policy, agent, reason });
  }

  /** An agent's suspension and its policy's are lifted separately. */
  resume({ policy, agent }: Suspension, reason: string): Promise<Payload.ResumeResponse> {
    return this.connection.send("resume", { policy, agent, reason });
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

  async #statementOn(application: Application, view: ApplicationView): Promise<ApprovalStatement | undefined> {
    const terms = approvedTermsOf(view);
    if (!terms) return undefined;
    const { connection } = this;
    const gate = await connection.gateDid();
    return signApproval({ gate, ...terms, ...application }, connection.signer, connection.clock());
  }

  async #read<View>(path: string, query: object = {}): Promise<View> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
    const get = async (): Promise<View> =>
      this.connection.get(`${path}?${new URLSearchParams(given)}`, {
        authorization: `Bearer ${await this.#session()}`,
      });
    try {
      return await get();
    } catch (error) {
      if (!(error instanceof GateError && error.status === 401)) throw error;
      this.#token = undefined;
      return get();
    }
  }

  #session(): Promise<string> {
    this.#token ??= this.connection.send("openSession", {}).then(
      ({ token }) => token,
      (error) => {
        this.#token = undefined;
        throw error;
      },
    );
    return this.#token;
  }
}
