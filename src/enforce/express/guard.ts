import type { Request, RequestHandler, Response } from "express";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { HTTP_STATUS, Refused } from "../../client/refusal.js";
import { SECOND } from "../../crypto/time.js";
import type { Action } from "../../protocol/payloads.js";
import { Enforcer, GATE_TIMEOUT } from "../enforcer.js";
import { decideOnce } from "./decide-once.js";
import { watchOutcome } from "./outcome.js";
import { partsOf } from "./request-parts.js";
import { checkStatement, readStatement, SCHEME, type Statement } from "./request-proof.js";

/** `signer` is the service's own key, which the gate lists under `relyingParties`. Set `gate`, the gate's DID. */
export interface GuardOptions extends ConnectOptions {
  /** The id of the policy that governs this service. */
  policy: string;
  /** This service's base URL, as agents write it. */
  audience: string;
  /**
   * After this many milliseconds, a handler's outcome is reported as unknown. A request waits as long for an earlier
   * attempt at the same action to end. Default: 30 seconds.
   */
  timeLimit?: number;
  /** Called when the gate gives no decision or takes no report. Default: standard error. */
  onError?(error: Error): void;
}

type Described = Omit<Action, "agent">;

/** Says what a request would do. Whatever decides the handler's effect belongs in it. */
export type DescribeAction = (request: Request) => Described | Promise<Described>;

/** What a handler finds in `response.locals.admitted`. */
export interface Admitted {
  action: Action;
  /** Names this attempt in the ledger, and suits an executor's idempotency key. */
  decisionId: string;
}

/**
 * Makes Express middleware that lets a request through only when the gate allows the action that it describes.
 *
 * @example
 * const guarded = guard({ url, gate, signer, policy: "payments", audience: "https://payments.example.com" });
 * app.post("/payments", guarded(({ body }) => ({ operation: "payment.release", params: body })), pay);
 */
export function guard(options: GuardOptions): (describe: DescribeAction) => RequestHandler {
  const { policy, timeout = GATE_TIMEOUT, timeLimit = 30 * SECOND, onError = logError } = options;
  if (!policy) throw misuse("policy must be the id of the policy that governs this service");
  const audience = baseUrl(options.audience);
  const connection = new Connection({ ...options, timeout });
  const enforcer = new Enforcer({
    asker: connection,
    redeemer: connection,
    runLimit: timeLimit,
    waitLimit: timeLimit,
    onError,
  });

  async function authenticate(request: Request, response: Response): Promise<Statement> {
    const statement = readStatement(request.headers.authorization);
    const parts = await partsOf(request, response, audience);
    // The clock is read once the body is in, so that a slow upload cannot keep a proof fresh.
    await checkStatement(statement, parts, connection.verifier, connection.clock());
    return statement;
  }

  return (describe) => async (request, response, next) => {
    try {
      const statement = await authenticate(request, response);
      const { agent, approval, delegation } = statement;
      const action = { ...(await describe(request)), agent };
      const permit = await enforcer.authorize(
        { action, policy, approval, delegation },
        {
          firstDecision: (ask) => decideOnce(statement, ask),
          isWanted: () => !response.closed,
        },
      );
      // The agent hung up while the gate decided, so for certain nothing has run.
      if (response.closed) return await permit.finish("failed");
      response.locals.admitted = { action, decisionId: permit.decisionId } satisfies Admitted;
      response.set("admission-decision", permit.decisionId);
      watchOutcome(response, permit, timeLimit);
    } catch (error) {
      return error instanceof Refused ? refuse(response, error) : next(error);
    }
    next();
  };
}

function refuse(response: Response, { code, refusal }: Refused): void {
  const status = HTTP_STATUS[code];
  if (status === 401) response.set("www-authenticate", SCHEME);
  response.status(status).set("cache-control", "no-store").json(refusal);
}

function baseUrl(audience: string): string {
  const url = URL.parse(audience);
  if (url && /^https?:$/.test(url.protocol)) return (url.origin + url.pathname).replace(/\/+$/, "");
  throw misuse("audience must be this service's base URL, such as https://payments.example.com");
}

function misuse(message: string): Error {
  return Object.assign(new TypeError(`guard: ${message}`), { code: "usage" });
}

function logError({ message }: Error): void {
  console.error(`admission-gate: ${message}`);
}
