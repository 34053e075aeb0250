import type { Connection } from "../client/connection.js";
import { Refused, refusedBy } from "../client/refusal.js";
import { digest } from "../crypto/digest.js";
import { MAX_JSON_DEPTH, parseJson } from "../crypto/json.js";
import { SECOND } from "../crypto/time.js";
import { TASKS } from "../protocol/catalogue.js";
import type { Action, DecideRequest, Decision, ReportRequest } from "../protocol/payloads.js";
import { type Wait, whileInProgress } from "./in-progress.js";
import { isFinal, Reports } from "./reports.js";

/** For one exchange with the gate. Long enough for its authorities to answer, and no exam is being graded. */
export const GATE_TIMEOUT = 10 * SECOND;

/** With its envelope and a grant, an action must fit in one request to the gate. */
const MAX_ACTION_BYTES = 200 * 1024;

/** In seconds. */
const MAX_REPORT_WITHIN = 3600;
/** A grant lasts a minute, and must still be good when the wait ends. */
const MAX_GRANT_WAIT = 45 * SECOND;

export type Result = ReportRequest["result"];

/** Permission to run one action once. */
export interface Permit {
  decisionId: string;
  /** Reports how it ended. The first call counts: a late answer does not undo `unknown`. Never rejects. */
  finish(result: Result): Promise<void>;
}

export interface EnforcerOptions {
  /** Who asks for decisions. */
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
  /** Asks for the first decision, where that needs more than a plain `decide`. */
  firstDecision?(question: DecideRequest): Promise<Decision>;
  /** False once the caller has gone, which ends any wait. */
  isWanted?(): boolean;
}

/** Decides, redeems and reports an action. Every place that enforces is an adapter on this. */
export class Enforcer {
  readonly #reports: Reports;
  /** By action digest, the unknown outcomes that the gate may not have heard of. */
  readonly #unreported = new Map<string, ReportRequest>();

  constructor(private readonly options: EnforcerOptions) {
    this.#reports = new Reports(options.onError);
  }

  /** Resolves only on ALLOW. Everything else, the gate's silence included, is thrown as {@link Refused}. */
  async authorize(question: DecideRequest, call: Call = {}): Promise<Permit> {
    const { asker, redeemer, waitLimit } = this.options;
    const asked = asSent(question);
    const { action, approval } = asked;
    const decide = (): Promise<Decision> => asker.send("decide", asked);
    const wait = { until: performance.now() + waitLimit, isWanted: call.isWanted };
    try {
      // A rule may require an earlier action to have succeeded, and the agent can be quicker than that report.
      await this.#reports.idle(action.agent);
      await this.#reportEarlierAttempt(action);
      const first = await (call.firstDecision?.(asked) ?? decide());
      const granted = this.#obey(await whileInProgress(first, decide, wait), approval);
      if (redeemer) this.#obey(await this.#redeem(redeemer, granted, action, wait), approval);
      return this.#begin(granted.decisionId, action);
    } catch (error) {
      if (error instanceof Refused) throw error;
      await checkShape(asked);
      this.options.onError(error as Error);
      throw gateUnavailable();
    }
  }

  /** Resolves when no report is on its way. */
  idle(): Promise<void> {
    return this.#reports.idle();
  }

  async #redeem(
    redeemer: Connection,
    { decisionId, grant = "" }: Decision,
    action: Action,
    wait: Wait,
  ): Promise<Decision> {
    const reportWithin = Math.min(Math.ceil((this.options.runLimit + GATE_TIMEOUT) / SECOND), MAX_REPORT_WITHIN);
    const redeem = (): Promise<Decision> => redeemer.send("redeem", { grant, action, reportWithin });
    const until = Math.min(wait.until, performance.now() + MAX_GRANT_WAIT);
    try {
      return await whileInProgress(await redeem(), redeem, { ...wait, until });
    } catch (error) {
      // The gate may have redeemed the grant, and its reply been lost. It would then wait for a report.
      if (!isFinal(error)) this.#reports.abandon(redeemer, decisionId, action.agent);
      throw error;
    }
  }

  #obey(decision: Decision, approval?: string): Decision {
    if (decision.outcome === "ALLOW") return decision;
    // A stranger's refusal is not in the ledger, so there is nothing to report on.
    if (decision.evidenceDigest) this.#reportEnforced(this.options.asker, decision.decisionId);
    throw refusedBy(decision, approval);
  }

  #begin(decisionId: string, action: Action): Permit {
    const { asker, redeemer = asker } = this.options;
    this.#reportEnforced(redeemer, decisionId);
    let finished: Promise<void> | undefined;
    return { decisionId, finish: (result) => (finished ??= this.#reportExecution(decisionId, action, result)) };
  }

  #reportEnforced(reporter: Connection, decisionId: string): void {
    void this.#reports.send(reporter, { decisionId, stage: "enforcement", result: "succeeded" });
  }

  async #reportExecution(decisionId: string, action: Action, result: Result): Promise<void> {
    const { redeemer } = this.options;
    if (!redeemer) return;
    const report = { decisionId, stage: "execution", result } as const;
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
