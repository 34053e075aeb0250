import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import express, { type NextFunction, type Request, type Response } from "express";
import { HTTP_STATUS, Refused } from "../../../client/refusal.js";
import { createKeyResolver } from "../../../crypto/did.js";
import type { JsonObject } from "../../../crypto/json.js";
import { SECOND } from "../../../crypto/time.js";
import { verifyWithWebCrypto } from "../../../crypto/webcrypto.js";
import {
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  isRequest,
  ProtocolError,
  peek,
  readMessage,
  revisionOf,
} from "../messages.js";
import type { RelayOptions } from "../relay.js";
import { Session } from "./session.js";
import { Sessions, STATELESS, TooManySessions } from "./sessions.js";
import { type Bearer, checkToken } from "./token.js";

export interface ListenerOptions extends Pick<RelayOptions, "gate" | "upstream"> {
  port: number;
  host: string;
  /** The URL that agents use, where it is not this machine's own. */
  publicUrl?: string;
  /** The policy for a token that names none. A token that names another is refused. */
  policy?: string;
  onError(error: Error): void;
}

export interface Listening {
  url: string;
  close(): Promise<void>;
}

type Answering = Response<unknown, { bearer: Bearer; activeAt?: number }>;

/** Less than on stdio, since every agent waits while one message is parsed. */
const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** The gate is asked once for a request, and again if its body was slow to arrive. */
const ACTIVE_FOR = SECOND;
const SESSION_HEADER = "mcp-session-id";

const withStatus = (status: number, message: string): Error => Object.assign(new Error(message), { status });

/** Serves MCP on Streamable HTTP at `/mcp`. Each agent has connections to the server that are its own. */
export async function listen(options: ListenerOptions): Promise<Listening> {
  const { port, host, publicUrl, gate } = options;
  const server = createServer().listen(port, host);
  await once(server, "listening");
  const local = ["127.0.0.1", "localhost", "[::1]"].map(
    (name) => `http://${name}:${(server.address() as AddressInfo).port}/mcp`,
  );
  const urls = publicUrl ? [publicUrl] : local;
  const sessions = new Sessions((caller) => Session.open({ gate, caller, upstream: options.upstream }));
  server.on("request", createApp(options, urls, sessions));
  return {
    url: urls[0] as string,
    async close() {
      server.close();
      await sessions.close();
      server.closeAllConnections();
      await gate.close();
    },
  };
}

function createApp({ gate, policy, onError }: ListenerOptions, urls: string[], sessions: Sessions): express.Express {
  const verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithWebCrypto };
  const origins = urls.map((url) => new URL(url).origin);

  /** Only tool calls are decided one by one, so all else is kept from an agent that is not admitted. */
  async function requireActive({ locals }: Answering): Promise<void> {
    if (performance.now() - (locals.activeAt ?? -Infinity) < ACTIVE_FOR) return;
    if (!(await gate.isActive(locals.bearer.caller)))
      throw new Refused("denied", "You are not admitted, are suspended, or hold several policies and named none.");
    locals.activeAt = performance.now();
  }

  async function authenticate(request: Request, response: Answering, next: NextFunction): Promise<void> {
    const { origin, authorization } = request.headers;
    if (origin !== undefined && !origins.includes(origin)) throw new Refused("denied", "That Origin is not allowed.");
    const bearer = await checkToken(authorization, urls, verifier, Date.now());
    bearer.caller.policy ??= policy;
    if (policy && bearer.caller.policy !== policy)
      throw new Refused("denied", `This listener serves the policy ${policy}.`);
    response.locals.bearer = bearer;
    // Anyone can make a key, so a stranger's body is never read.
    if (!sessions.find(bearer, request.get(SESSION_HEADER) ?? STATELESS)) await requireActive(response);
    next();
  }

  function sessionOf(request: Request, bearer: Bearer): Promise<Session> {
    const id = request.get(SESSION_HEADER);
    if (id === undefined)
      throw withStatus(request.method === "POST" ? 400 : 405, "Send initialize first, and then its Mcp-Session-Id.");
    return sessions.find(bearer, id) ?? Promise.reject(withStatus(404, "No such session. Send initialize again."));
  }

  async function post(request: Request, response: Answering): Promise<void> {
    const { bearer } = response.locals;
    if (!Buffer.isBuffer(request.body)) throw withStatus(415, "Send application/json.");
    const message = readMessage(request.body);
    if (needsActiveAgent(message)) await requireActive(response);
    if (revisionOf(message)) {
      if (!isRequest(message)) return void response.sendStatus(202);
      const found = sessions.find(bearer, STATELESS);
      if (!found) await requireActive(response);
      const session = await (sessions.find(bearer, STATELESS) ?? sessions.open(bearer, STATELESS));
      return session.postStateless(message, response);
    }
    if (message.method !== "initialize" || !isRequest(message))
      return (await sessionOf(request, bearer)).post(message, response);
    const id = crypto.randomUUID();
    const session = await sessions.open(bearer, id);
    await session.post(message, response.setHeader(SESSION_HEADER, id));
  }

  const app = express().disable("x-powered-by");
  app
    .route("/mcp")
    .all(authenticate)
    .post(express.raw({ type: "application/json", limit: MAX_BODY_BYTES, inflate: false }), post)
    .get(async (request, response: Answering) => {
      const session = await sessionOf(request, response.locals.bearer);
      await requireActive(response);
      session.streams.openStandalone(response);
    })
    .delete(async (request, response: Answering) => {
      await sessionOf(request, response.locals.bearer);
      sessions.end(response.locals.bearer, request.get(SESSION_HEADER) as string);
      response.sendStatus(204);
    });
  return app.use((error: Error, request: Request, response: Response, _next: NextFunction) => {
    const status = statusOf(error);
    if (status === 500) onError(error);
    if (status === 401) response.setHeader("www-authenticate", "Bearer");
    const asked = Buffer.isBuffer(request.body) ? peek(request.body) : {};
    const code = error instanceof ProtocolError ? error.code : status < 500 ? INVALID_REQUEST : INTERNAL_ERROR;
    const message = status === 500 ? "The proxy failed. Its log has the cause." : error.message;
    const id = isRequest(asked) && isId(asked.id) ? asked.id : undefined;
    response.status(status).json({ jsonrpc: "2.0", id, error: { code, message } });
  });
}

/** A tool call gets the gate's own refusal, and an agent may always cancel, or answer what it was asked. */
const needsActiveAgent = ({ method }: JsonObject): boolean =>
  method !== undefined && method !== "tools/call" && method !== "notifications/cancelled";

function statusOf(error: Error): number {
  if (error instanceof Refused) return HTTP_STATUS[error.code];
  if (error instanceof ProtocolError) return 400;
  return error instanceof TooManySessions ? 429 : ((error as { status?: number }).status ?? 500);
}
