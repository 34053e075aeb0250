import { isJsonObject, type JsonObject, parseJson } from "../crypto/json.js";
import { type KeyChange, KeyHistory, KeyHistoryError } from "../crypto/key-history.js";
import type { Signer } from "../crypto/keys.js";
import type { Verifier } from "../crypto/proof.js";
import { type Clock, MINUTE, parseTimestamp } from "../crypto/time.js";
import { type RequestOf, type ResponseOf, TASKS, type TaskName } from "../protocol/catalogue.js";
import { asDocument, newStamp, signDocument, type TaskDocument } from "../protocol/document.js";
import { checkEnvelope } from "../protocol/envelope.js";
import { type ErrorPayload, TaskError } from "../protocol/errors.js";
import type { About } from "../views/about.js";

export interface ConnectOptions {
  /** The gate's base URL. */
  url: string;
  signer: Signer;
  /** The gate's first DID, or a later one. Without it, the one that the URL gives is trusted. */
  gate?: string;
  /** The gate's key history as it was last seen. Keys that it retires are refused, and so is a history that departs from it. */
  keyHistory?: readonly KeyChange[];
  /**
   * Called when the key history has grown, so that you can keep it for the next connection. The new keys are believed
   * only once this has succeeded, so it must not wait for a request on this connection.
   */
  onKeyHistory?(keyHistory: readonly KeyChange[]): void | Promise<void>;
  /** For one exchange, in milliseconds. Default: two minutes, since a model may be grading. */
  timeout?: number;
  clock?: Clock;
  /** Checks the gate's signatures. Default: any supported DID method, on WebCrypto. */
  verifier?: Verifier;
  /** Default: `fetch`. */
  transport?: Transport;
}

export interface HttpRequest {
  method?: string;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

/** Makes one HTTP exchange, and follows no redirect. */
export type Transport = (url: string, request: HttpRequest) => Promise<{ status: number; bytes: Uint8Array }>;

const overFetch: Transport = async (url, request) => {
  const response = await fetch(url, { ...request, redirect: "error" });
  return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
};

/** Loaded on first use, so that a short-lived process with a verifier of its own does not pay for it. */
function defaultVerifier(): Verifier {
  let loading: Promise<Verifier> | undefined;
  const load = (): Promise<Verifier> => (loading ??= import("./verifier.js").then((file) => file.createVerifier()));
  return {
    resolveKeys: async (did) => (await load()).resolveKeys(did),
    verifySignature: async (...signed) => (await load()).verifySignature(...signed),
  };
}

/** The gate gave no answer that can be trusted. Unless it was never sent, the request may have taken effect. */
export class GateError extends Error {
  constructor(
    readonly code: "gateUnreachable" | "replyUntrusted" | "requestRefused",
    message: string,
    /** With `requestRefused`: the HTTP status of a read. */
    readonly status?: number,
    /** No connection was ever made, so the request is known not to have arrived. */
    readonly wasNeverSent = false,
  ) {
    super(message);
  }
}

const ABOUT = "/.well-known/admission-gate";
/** A dropped connection is retried with the same bytes, which the gate acts on once. */
const RETRY_PAUSES = [100, 400];
const ERROR_TYPE = /^https:\/\/trusttasks\.org\/spec\/trust-task-error\/0\.\d+$/;
/** The gate gives these without reading the document. Neither says anything of the task itself. */
const MAY_BE_UNSIGNED = new Set(["malformedRequest", "unavailable"]);
/** A reply may wrap a submission that is itself as deep as a request may be. */
const MAX_REPLY_DEPTH = 128;

const untrusted = (problem: string): GateError =>
  new GateError("replyUntrusted", `The reply cannot be trusted: ${problem}`);

/** Signs what goes to one gate, and checks what comes back. A refusal is thrown as a {@link TaskError}. */
export class Connection {
  readonly url: string;
  readonly signer: Signer;
  readonly clock: Clock;
  readonly verifier: Verifier;
  readonly #transport: Transport;
  readonly #timeout: number;
  readonly #seen: readonly KeyChange[];
  readonly #onKeyHistory: ConnectOptions["onKeyHistory"];
  #gate: string | undefined;
  #keys: Promise<KeyHistory> | undefined;

  constructor(options: ConnectOptions) {
    const { url, signer, gate, keyHistory = [], timeout = 2 * MINUTE, clock = Date.now, verifier, transport } = options;
    this.url = url.replace(/\/+$/, "");
    this.signer = signer;
    this.clock = clock;
    this.verifier = verifier ?? defaultVerifier();
    this.#transport = transport ?? overFetch;
    this.#timeout = timeout;
    this.#seen = keyHistory;
    this.#onKeyHistory = options.onKeyHistory;
    this.#gate = gate ?? keyHistory[0]?.gate;
  }

  /** The DID that names the gate: the one given, or else its first. */
  async gateDid(): Promise<string> {
    if (this.#gate === undefined) await this.about();
    return this.#gate as string;
  }

  /** The gate's keys, as far as this connection has seen them. */
  async keys(): Promise<KeyHistory> {
    await this.gateDid();
    return this.#known();
  }

  #known(): Promise<KeyHistory> {
    this.#keys ??= KeyHistory.open(this.#seen, this.#gate as string, this.verifier.verifySignature);
    return this.#keys;
  }

  /** Takes in a key history. Calls take turns, so that a slow one cannot undo a newer one. */
  async #learn(changes: unknown): Promise<KeyHistory> {
    const known = this.#known();
    const learned = known.then(async (before) => {
      const keys = await before.learn(changes, this.verifier.verifySignature);
      if (keys !== before) await this.#onKeyHistory?.(keys.changes);
      return keys;
    });
    this.#keys = learned.catch(() => known);
    // An unusable history of the caller's own is reported below, and again at each use.
    this.#keys.catch(() => {});
    try {
      return await learned;
    } catch (error) {
      if (!(error instanceof KeyHistoryError)) throw error;
      throw untrusted(`the key history of the gate at ${this.url} does not hold: ${error.message}.`);
    }
  }

  /** For when something is signed by an unknown key. If this finds no succession to it, it is refused all the same. */
  async lookForSuccessor(): Promise<void> {
    const about = await this.get<About | null>(ABOUT).catch((error: GateError) => {
      // Without `wasNeverSent`, since the request whose reply is being checked did arrive.
      if (error.code === "gateUnreachable") throw new GateError(error.code, error.message);
      if (error.status === 429 || error.status === 503)
        throw new GateError("gateUnreachable", `The gate did not give its key history: HTTP ${error.status}.`);
    });
    if (about?.keyHistory) await this.#learn(about.keyHistory);
  }

  async about(): Promise<About> {
    const about = await this.get<About>(ABOUT);
    if (typeof about?.did !== "string" || !Array.isArray(about.policies)) throw untrusted(`${this.url} is not a gate.`);
    this.#gate ??= about.keyHistory?.[0]?.gate ?? about.did;
    const { current } = await this.#learn(about.keyHistory ?? []);
    if (about.did !== current) throw untrusted(`the gate at ${this.url} is ${about.did}, not ${current}.`);
    return about;
  }

  /** Reads JSON from one of the gate's routes. The reply is not signed. */
  async get<Body>(path: string, headers?: Record<string, string>): Promise<Body> {
    const { status, bytes } = await this.#exchange(path, { headers: { accept: "application/json", ...headers } });
    const body = readJson(status, bytes);
    if (status === 200) return body as Body;
    throw new GateError("requestRefused", String((isJsonObject(body) && body.message) || `HTTP ${status}`), status);
  }

  /** `envelope` sets the document's own id, thread or time, where the caller needs to. */
  async send<Name extends TaskName>(
    task: Name,
    payload: RequestOf<Name>,
    envelope?: Pick<Partial<TaskDocument>, "id" | "threadId" | "issuedAt">,
  ): Promise<ResponseOf<Name>> {
    const { signer, clock } = this;
    const gate = await this.gateDid();
    const unsigned = {
      ...newStamp(clock()),
      type: TASKS[task].type,
      issuer: signer.did,
      recipient: gate,
      ...envelope,
      payload,
    };
    // What is signed must be what JSON will carry, whatever dates or class instances the caller's values hold.
    const request = await signDocument<object>(JSON.parse(JSON.stringify(unsigned)), signer);
    const { status, bytes } = await this.#exchange("/trust-tasks", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
    });
    if (status === 204 && task === "counterSign") return undefined as ResponseOf<Name>;
    return (await this.#open(readJson(status, bytes), request)) as ResponseOf<Name>;
  }

  /** Checks a document that the gate's current key signed for this party. */
  async check(value: unknown, now = this.clock()): Promise<TaskDocument> {
    const issuer = isJsonObject(value) ? value.issuer : undefined;
    if (typeof issuer === "string" && !(await this.keys()).has(issuer)) await this.lookForSuccessor();
    const keys = await this.keys();
    try {
      const document = asDocument(value);
      if (!keys.has(document.issuer)) throw new Error("It is not from the gate.");
      if (document.issuer !== keys.current) throw new Error("It is signed by a key that the gate has retired.");
      const consumer = { did: this.signer.did, verifier: this.verifier, now };
      await checkEnvelope(document, { consequential: true, proof: "required" }, consumer);
      return document;
    } catch (error) {
      throw untrusted((error as Error).message);
    }
  }

  async #open(value: unknown, request: TaskDocument<object>): Promise<object> {
    const { type, payload, proof, issuedAt } = isJsonObject(value) ? value : ({} as JsonObject);
    const refusal =
      ERROR_TYPE.test(String(type)) && isJsonObject(payload)
        ? TaskError.fromPayload(payload as ErrorPayload)
        : undefined;
    if (refusal && !proof && MAY_BE_UNSIGNED.has(refusal.code)) throw refusal;
    // A refusal may be about this machine's clock, so its age is not checked against that. Its thread id shows that it is fresh.
    const reply = await this.check(value, refusal && parseTimestamp(issuedAt));
    if (
      reply.threadId !== (request.threadId ?? request.id) ||
      (!refusal && reply.type !== `${request.type}#response`)
    ) {
      throw untrusted("It answers another request.");
    }
    if (refusal) throw refusal;
    return reply.payload;
  }

  async #exchange(path: string, request: Omit<HttpRequest, "signal">): ReturnType<Transport> {
    const signal = AbortSignal.timeout(this.#timeout);
    let wasNeverSent = true;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#transport(this.url + path, { signal, ...request });
      } catch (error) {
        wasNeverSent &&= couldNotConnect(error);
        const pause = signal.aborted ? undefined : RETRY_PAUSES[attempt];
        if (pause === undefined) {
          const message = `The gate at ${this.url} did not answer. Is it running?`;
          throw new GateError("gateUnreachable", message, undefined, wasNeverSent);
        }
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  }
}

/** `fetch` gives the system's error as its cause. */
function couldNotConnect(error: unknown): boolean {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: { code?: unknown } };
  return ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"].includes(String(cause?.code ?? code));
}

function readJson(status: number, bytes: Uint8Array): unknown {
  try {
    return parseJson(bytes, MAX_REPLY_DEPTH);
  } catch {
    throw status >= 500
      ? new GateError("gateUnreachable", `The gate did not answer: HTTP ${status}.`)
      : untrusted(`HTTP ${status}, and no JSON.`);
  }
}
