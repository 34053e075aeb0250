import { canonicalJson, isJsonObject, JsonError, type JsonObject, parseJson } from "../crypto/json.js";
import { sha256Hex } from "../crypto/sha256.js";
import { SECOND } from "../crypto/time.js";
import { FetchFailure, fetchBytes } from "../net/http.js";
import { errorsOf } from "../protocol/errors.js";
import type { ApplyRequest } from "../protocol/payloads.js";

const MAX_SUBMISSION_BYTES = 128 * 1024;
const FETCH_TIMEOUT = 5 * SECOND;

const refusal = errorsOf<"submissionUnavailable" | "submissionNotCanonical">("agent-admission/apply");
const tooLarge = (): Error => refusal("submissionUnavailable", `The submission is over ${MAX_SUBMISSION_BYTES} bytes.`);

/** The submission that `submissionDigest` commits to. */
export async function obtainSubmission(
  { submissionRef, submissionDigest }: ApplyRequest,
  origins: readonly string[],
): Promise<JsonObject> {
  if (submissionRef === undefined) {
    throw refusal("submissionUnavailable", "Send the submission in submissionRef, as a data:application/json URL.");
  }
  const bytes = /^data:/i.test(submissionRef) ? decodeDataUrl(submissionRef) : await download(submissionRef, origins);
  if (bytes.length > MAX_SUBMISSION_BYTES) throw tooLarge();
  const submission = parseSubmission(bytes);
  if (sha256Hex(canonicalJson(submission)) !== submissionDigest) {
    throw refusal("submissionNotCanonical", "submissionDigest is not the SHA-256 of the submission's RFC 8785 bytes.");
  }
  return submission;
}

function decodeDataUrl(url: string): Uint8Array {
  const header = /^data:application\/json(?:;charset=utf-?8)?(;base64)?,/i.exec(url);
  if (!header) throw refusal("submissionUnavailable", "A data URL must be of type application/json, in UTF-8.");
  try {
    return Buffer.from(decodeURIComponent(url.slice(header[0].length)), header[1] ? "base64" : "utf8");
  } catch {
    throw refusal("submissionUnavailable", "The data URL's percent-encoding is not UTF-8.");
  }
}

async function download(url: string, origins: readonly string[]): Promise<Uint8Array> {
  const target = URL.parse(url);
  if (
    !target ||
    !/^https?:$/.test(target.protocol) ||
    target.username ||
    target.password ||
    !origins.includes(target.origin)
  ) {
    throw refusal(
      "submissionUnavailable",
      "This gate does not fetch from that origin. Send a data:application/json URL.",
    );
  }
  try {
    return await fetchBytes(target, { timeout: FETCH_TIMEOUT, maxBytes: MAX_SUBMISSION_BYTES });
  } catch (cause) {
    if (cause instanceof FetchFailure && cause.reason === "too-large") throw tooLarge();
    throw refusal("submissionUnavailable", "The submission could not be fetched.", { retryable: true, cause });
  }
}

function parseSubmission(bytes: Uint8Array): JsonObject {
  try {
    const submission = parseJson(bytes);
    if (isJsonObject(submission)) return submission;
    throw new JsonError("it is not a JSON object");
  } catch (error) {
    throw refusal("submissionUnavailable", `The submission cannot be used: ${(error as JsonError).message}.`);
  }
}
