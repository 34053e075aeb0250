import type { Refusal } from "../../client/refusal.js";
import { isJsonObject, type JsonObject, parseJson } from "../../crypto/json.js";
import { NS } from "../../protocol/catalogue.js";
import type { Result } from "../enforcer.js";

export type Id = string | number;

export interface ToolCall {
  name: string;
  arguments?: JsonObject;
}

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;

/** A message that is answered with a JSON-RPC error, and goes no further. */
export class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const isId = (value: unknown): value is Id => typeof value === "string" || typeof value === "number";

/** Reads strictly: whatever a server could read in another way might hide a call. */
export function readMessage(line: Uint8Array): JsonObject {
  let message: unknown;
  try {
    message = parseJson(line);
  } catch (error) {
    throw new ProtocolError(PARSE_ERROR, `The message cannot be read: ${(error as Error).message}.`);
  }
  if (!isJsonObject(message)) throw new ProtocolError(INVALID_REQUEST, "Send one JSON object a line, and no batches.");
  if ("method" in message && typeof message.method !== "string") {
    throw new ProtocolError(INVALID_REQUEST, "A method must be a string.");
  }
  refuseLookalikes({ id: 0, method: 0, params: 0, ...message });
  return message;
}

/** Reads leniently, for a message that is only looked at. */
export function peek(line: Buffer): JsonObject {
  try {
    const value: unknown = JSON.parse(line.toString());
    return isJsonObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function toolCallOf(params: unknown): ToolCall {
  const { name, arguments: given } = isJsonObject(params) ? params : ({} as JsonObject);
  if (typeof name !== "string" || !(given === undefined || given === null || isJsonObject(given))) {
    throw new ProtocolError(INVALID_PARAMS, "A tool call needs a name, and its arguments as an object.");
  }
  refuseLookalikes({ arguments: 0, ...(params as JsonObject) });
  refuseLookalikes(given ?? {});
  return { name, arguments: given ?? undefined };
}

/** Go's JSON decoder, for one, ignores letter case, and would take `Amount` for the `amount` that was judged. */
function refuseLookalikes(members: JsonObject): void {
  const names = Object.keys(members);
  if (new Set(names.map((name) => name.toUpperCase().toLowerCase())).size < names.length) {
    throw new ProtocolError(INVALID_REQUEST, "Two member names differ only in letter case.");
  }
}

/** A result, not an error, so that the model reads it and the connection goes on. */
export function refusalResult(refusal: Refusal): JsonObject {
  const help = refusal.code === "approvalRequired" ? " The id is added for you: just make the same call." : "";
  const text = `The tool was not run. ${refusal.message}${help}`;
  return { resultType: "complete", isError: true, content: [{ type: "text", text }], _meta: { [NS]: refusal } };
}

/** What a server's answer says of the tool's effect. */
export function resultOf({ result, error }: JsonObject, isSafeToRepeat = false): Result {
  if (isJsonObject(error))
    return error.code === INVALID_PARAMS || error.code === METHOD_NOT_FOUND ? "failed" : "unknown";
  if (!isJsonObject(result) || "task" in result) return "unknown";
  const { isError, resultType = "complete" } = result;
  // SDKs turn any exception into `isError`, even one that is thrown after the tool has paid.
  if (isError === true) return isSafeToRepeat ? "failed" : "unknown";
  if (resultType === "input_required") return "failed";
  return resultType === "complete" ? "succeeded" : "unknown";
}
