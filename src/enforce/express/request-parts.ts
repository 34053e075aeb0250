import bodyParser from "body-parser";
import type { Request, Response } from "express";
import { Refused } from "../../client/refusal.js";
import { canonicalJson, parseJson } from "../../crypto/json.js";
import { bodyDigestOf, isJsonType, type RequestParts } from "./request-proof.js";

const MAX_BODY_BYTES = 100 * 1024;

/** The parser behind `express.raw`, without Express. It leaves a body alone that an earlier parser has read. */
const rawBody = bodyParser.raw({ type: () => true, limit: MAX_BODY_BYTES, inflate: false });

/**
 * The request as its handler will see it. The URL starts from `audience`, never from the Host header, which
 * whoever replays a request may choose. Leaves a JSON body parsed in `request.body`, and any other as bytes.
 */
export async function partsOf(request: Request, response: Response, audience: string): Promise<RequestParts> {
  const contentType = request.headers["content-type"] ?? "";
  try {
    const bytes = await bytesOf(request, response, contentType);
    if (isJsonType(contentType) && bytes.length > 0 && request.body === bytes) request.body = parseJson(bytes);
    const bodyDigest = bodyDigestOf(contentType, bytes);
    return { method: request.method, url: audience + request.originalUrl, contentType, bodyDigest };
  } catch (error) {
    if (error instanceof Refused) throw error;
    const { status, message } = error as Error & { status?: number };
    if (status === 413) throw new Refused("bodyTooLarge", `The body is over ${MAX_BODY_BYTES} bytes.`);
    throw new Refused(status === 415 ? "bodyUnsupported" : "invalidRequest", `The body cannot be read: ${message}.`);
  }
}

async function bytesOf(request: Request, response: Response, contentType: string): Promise<Uint8Array> {
  const { "content-length": length = "0", "transfer-encoding": chunked } = request.headers;
  if (length === "0" && !chunked) return new Uint8Array();
  await new Promise<void>((resolve, reject) =>
    rawBody(request, response, (error) => (error ? reject(error) : resolve())),
  );
  if (request.body instanceof Uint8Array) return request.body;
  if (isJsonType(contentType) && request.body !== undefined) return Buffer.from(canonicalJson(request.body));
  throw new Refused("bodyUnsupported", "The service read this body before its guard could check it. Send JSON.");
}
