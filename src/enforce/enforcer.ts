import { type AuthorizeError, type Envelope, isTermsChanged, sendAuthorize } from "../client/authorization.js";
import type { Connection } from "../client/connection.js";
import { Refused, refusedBy } from "../client/refusal.js";
import { digest } from "../crypto/digest.js";
import { MAX_JSON_DEPTH, parseJson } from "../crypto/json.js";
import { SECOND } from "../crypto/time.js";
import { TASKS } from "../protocol/catalogue.js";
import { TaskError } from "../protocol/errors.js";
import type { Action, DecideRequest, Decision, ReportRequest } from "../protocol/payloads.js";
import { whileInProgress } from "./in-progress.js";
import { isFinal, Reports } from "./reports.js";

/** For one exchange with the gate. Long enough for its authorities to answer, and no exam is being graded. */
export const GATE_TIMEOUT = 10 * SECOND;

/** With its envelope and proofs, an action must fit in one request to the gate. */
const MAX_ACTION_BYTES = 200 * 1024;

/** In seconds. */
const MAX_REPORT_WITHIN = 3600;

export type Result = ReportRequest["result"];

/** Permission to run one action once. */
export interface Permit {
  decisionId: string;
  /** Reports how it ended. The first call counts: a late answer does not undo `unknown`. Never rejects. */
  finish(result: Result): Promise<void>;
}

export interface EnforcerOptions {
  /** Who wants the decisions. If it is the agent, and there is a redeemer, it signs each question that the redeemer asks. */
  asker: Connection;
  /** A relying party. Without one, nothing is redeemed, and only reversible actions may be brought here. */
  redeemer?: Connection;
  /** How long an action may run, in milliseconds. The gate is promised a report soon after. */
  runLimit: number;
  /** How long to wait for an earlier attempt at the same action to end, in milliseconds. */
  waitLimit: number;
  onError(error: Error): void;
}

export interface Call {
  /** Asks for the first decision, where its document needs an id of the caller's choice. */
  firstDecision?(ask: (envelope: Envelope) => Promise<Decision>): Promise<Decision>;
  /** False once the caller has gone, which ends any wait. */
  isWanted?(): boolean;
  /** Told the id of each decision that a redeemer is about to ask for, for a process that may not live to hear it. */
  onAsking?(decisionId: string): void;
}

/**
 * Has an action decided and redeemed in one request, and reports it in another. Every place that enforces is an adapter
 * on this.
 */
export class Enforcer {
  readonly #reports: Reports;
  /** By action digest, the unknown outcomes that the gate may not have heard of. */
  readonly #unreported = new Map<string, ReportRequest>();

  constructor(private readonly options: EnforcerOptions) {
    this.#reports = new Reports(options.onError);
  }

  /**
   * Resolves only on ALLOW. Everything else, the gate's silence included, is thrown as {@link Refused}, except the
   * gate's refusal of a `termsDigest`.
   */
  async authorize(question: DecideRequest, call: Call = {}): Promise<Permit> {
    const { asker, redeemer, waitLimit } = this.options;
    const asked = asSent(question);
    const { action } = asked;
    const decide = (envelope?: Envelope): Promise<Decision> =>
      redeemer ? this.#decideAndRedeem(redeemer, asked, call, envelope) : asker.send("decide", asked, envelope);
    const wait = { until: performance.now() + waitLimit, isWanted: call.isWanted };
    try {
      // A rule may require an earlier action to have succeeded, and the agent can be quicker than that report.
      await this.#reports.idle(action.agent);
      await this.#reportEarlierAttempt(action);
      const first = await (call.firstDecision?.(decide) ?? decide());
      return this.#obey(await whileInProgress(first, decide, wait), asked);
    } catch (error) {
      if (error instanceof Refused || isTermsChanged(error)) throw error;
      await checkShape(asked);
      this.options.onError(explained(error as Error));
      throw gateUnavailable();
    }
  }

  /** Resolves when no report is on its way. */
  idle(): Promise<void> {
    return this.#reports.idle();
  }

  async #decideAndRedeem(
    redeemer: Connection,
    question: DecideRequest,
    { onAsking }: Call,
    envelope?: Envelope,
  ): Promise<Decision> {
    const { asker, runLimit } = this.options;
    const { agent } = question.action;
    const reportWithin = Math.min(Math.ceil((runLimit + GATE_TIMEOUT) / SECOND), MAX_REPORT_WITHIN);
    const agentKey = asker.signer.did === agent ? asker.signer : undefined;
    try {
      return await sendAuthorize(redeemer, { reportWithin, ...question }, { agentKey, envelope, onAsking });
    } catch (error) {
      // The gate may have allowed the action, and its reply been lost. It would then wait for a report.
      const { decisionId } = error as AuthorizeError;
      if (decisionId) this.#reports.abandon(redeemer, decisionId, agent);
      throw error;
    }
  }

  #obey(decision: Decision, { action, approval }: DecideRequest): Permit {
    const { asker, redeemer } = this.options;
    const { decisionId, outcome, evidenceDigest } = decision;
    // Enforcement goes with the report of execution, where there will be one. A stranger's refusal is not in the ledger.
    if (evidenceDigest && !(outcome === "ALLOW" && redeemer))
      void this.#reports.send(redeemer ?? asker, { decisionId, stage: "enforcement", result: "succeeded" });
    if (outcome !== "ALLOW") throw refusedBy(decision, approval);
    let finished: Promise<void> | undefined;
    return { decisionId, finish: (result) => (finished ??= this.#reportExecution(decisionId, action, result)) };
  }

  async #reportExecution(decisionId: string, action: Action, result: Result): Promise<void> {
    const { redeemer } = this.options;
    if (!redeemer) return;
    const report = { decisionId, stage: "execution", result, enforced: true } as const;
    if (result === "unknown") this.#unreported.set(digest(action), report);
    if (await this.#reports.send(redeemer, report, action.agent)) this.#forget(action, report);
  }

  /** Sends any pending `unknown` report on this action first, so that a retry is not allowed before the gate has it. */
  async #reportEarlierAttempt(action: Action): Promise<void> {
    const report = this.#unreported.get(digest(action));
    if (!report) return;
    // A final refusal means that the gate has another report on that attempt, and will never take this one.
    await this.options.redeemer?.send("report", report).catch((error) => {
      if (!isFinal(error)) throw error;
    });
    this.#forget(action, report);
  }

  #forget(action: Action, report: ReportRequest): void {
    if (this.#unreported.get(digest(action)) === report) this.#unreported.delete(digest(action));
  }
}

const invalid = ({ message }: Error): Refused =>
  new Refused("invalidRequest", `The action cannot be put to the gate: ${message}`);

/** Why the gate gave no answer, as an operator should hear it. */
export function explained(error: Error): Error {
  if (!(error instanceof TaskError && error.code === "unsupportedType")) return error;
  return new TaskError(error.code, "The gate is older than this program, and does not serve its request. Upgrade it.");
}

export const gateUnavailable = (): Refused =>
  new Refused("gateUnavailable", "The gate gave no decision, which is not a denial. Try later.");

/** The request as JSON will carry it. */
function asSent(question: DecideRequest): DecideRequest {
  try {
    const bytes = Buffer.from(JSON.stringify(question));
    if (bytes.length > MAX_ACTION_BYTES) throw new Error(`it is over ${MAX_ACTION_BYTES} bytes`);
    return parseJson(bytes, MAX_JSON_DEPTH - 1) as DecideRequest;
  } catch (error) {
    throw invalid(error as Error);
  }
}

/**
 * Reports a malformed request as the caller's fault, and not as an outage. The gate makes the same check, and the
 * validator is slow to load, so this runs only after a failure.
 */
async function checkShape(question: DecideRequest): Promise<void> {
  const { payloadCheck } = await import("../protocol/schemas.js");
  try {
    payloadCheck(TASKS.decide.schema)(question);
  } catch (error) {
    throw invalid(error as Error);
  }
}
