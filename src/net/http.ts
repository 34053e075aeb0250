import { parseJson } from "../crypto/json.js";

/** No usable answer came. The message leaves out the URL, which may hold a secret. */
export class FetchFailure extends Error {
  readonly code = "fetchFailed";
  /** With `bad-status`: the one that it answered with. */
  readonly status: number | undefined;

  constructor(
    readonly reason: "unreachable" | "timed-out" | "too-large" | "bad-status" | "not-json",
    message: string,
    options?: ErrorOptions & { status?: number },
  ) {
    super(message, options);
    this.status = options?.status;
  }
}

export interface FetchOptions {
  /** Milliseconds for the whole exchange, the body included. */
  timeout: number;
  /** Counted after decompression. */
  maxBytes: number;
  /** Default: POST when there is a body, otherwise GET. */
  method?: string;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  /** The one status to accept. Default: any 2xx. */
  status?: number | undefined;
  /** Cuts the exchange short. */
  signal?: AbortSignal;
}

/** For a hostname as `URL` normalises it, or an address to listen on. */
export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(hostname);
}

/** Like {@link fetchJson}, for an answer that may be empty or not JSON, such as a webhook's. */
export async function fetchBytes(url: string | URL, options: FetchOptions): Promise<Uint8Array> {
  const accepts = (status: number): boolean =>
    options.status ? status === options.status : status >= 200 && status < 300;
  const { status, bytes } = await fetchAnswer(url, options, accepts);
  if (bytes) return bytes;
  throw new FetchFailure("bad-status", `it answered with HTTP status ${status}`, { status });
}

/** For a protocol in which statuses are answers. The body is read only for a status that `isRead` picks. */
export async function fetchAnswer(
  url: string | URL,
  options: FetchOptions,
  isRead: (status: number) => boolean,
): Promise<{ status: number; bytes?: Uint8Array }> {
  const timeout = AbortSignal.timeout(options.timeout);
  const signal = options.signal ? AbortSignal.any([timeout, options.signal]) : timeout;
  try {
    const response = await fetch(url, { ...requestOf(options), redirect: "manual", signal });
    const { status } = response;
    if (isRead(status)) return { status, bytes: await readBody(response, options.maxBytes) };
    await response.body?.cancel();
    return { status };
  } catch (cause) {
    if (cause instanceof FetchFailure) throw cause;
    throw timeout.aborted
      ? new FetchFailure("timed-out", `it did not answer within ${options.timeout} ms`)
      : new FetchFailure("unreachable", "it could not be reached", { cause });
  }
}

/** Asks one URL, following no redirect. Throws a {@link FetchFailure} unless a 2xx answer holds I-JSON. */
export async function fetchJson(url: string | URL, options: FetchOptions): Promise<unknown> {
  const bytes = await fetchBytes(url, options);
  try {
    return parseJson(bytes);
  } catch (cause) {
    throw new FetchFailure("not-json", `its answer is unreadable: ${(cause as Error).message}`, { cause });
  }
}

function requestOf({ method, body, headers: given }: FetchOptions): RequestInit {
  const headers = new Headers(given);
  if (!headers.has("accept")) headers.set("accept", "application/json");
  if (body === undefined) return { method: method ?? "GET", headers };
  if (!headers.has("content-type")) headers.set("content-type", "application/json");
  return { method: method ?? "POST", headers, body: typeof body === "string" ? body : JSON.stringify(body) };
}

async function readBody({ body }: Response, maxBytes: number): Promise<Uint8Array> {
  const chunks: BlobPart[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new FetchFailure("too-large", `its answer is over ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}
