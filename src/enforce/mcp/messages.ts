import type { Refusal } from "../../client/refusal.js";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { NS } from "../../protocol/catalogue.js";
import { foldCase } from "../tools/arguments.js";
import { NumberLiteral, parseExact } from "../tools/exact-json.js";
import type { ToolCall } from "../tools/tool-gate.js";

export type Id = string | number;

const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;

export const SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId";

const MAX_ID_LENGTH = 256;

/** A message that is answered with a JSON-RPC error, and goes no further. */
export class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const isId = (value: unknown): value is Id =>
  typeof value === "number" || (typeof value === "string" && value.length <= MAX_ID_LENGTH);

export const isRequest = ({ id, method }: JsonObject): boolean => id !== undefined && method !== undefined;

const isObject = (value: unknown): value is JsonObject => isJsonObject(value) && !(value instanceof NumberLiteral);

/** The object that these keys lead to, or else an empty one. */
export function objectAt(message: JsonObject, ...keys: string[]): JsonObject {
  return keys.reduce((outer, key) => (isObject(outer[key]) ? outer[key] : {}), message);
}

/** The revision that a request names, as each does since 2026-07-28. Earlier ones agree on it in `initialize`. */
export function revisionOf(message: JsonObject): string | undefined {
  const revision = objectAt(message, "params", "_meta")["io.modelcontextprotocol/protocolVersion"];
  return typeof revision === "string" ? revision : undefined;
}

/** In JSON, a line break can only be white space. */
export const oneLine = (json: string): Buffer => Buffer.from(json.replace(/[\r\n]/g, " "));

/** Reads strictly: whatever a server could read in another way might hide a call. */
export function readMessage(bytes: Uint8Array): JsonObject {
  let message: unknown;
  try {
    message = parseExact(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw new ProtocolError(PARSE_ERROR, `The message cannot be read: ${(error as Error).message}.`);
  }
  if (!isObject(message)) throw new ProtocolError(INVALID_REQUEST, "Send one JSON object at a time, and no batches.");
  if ("method" in message && typeof message.method !== "string") {
    throw new ProtocolError(INVALID_REQUEST, "A method must be a string.");
  }
  refuseLookalikes({ id: 0, method: 0, params: 0, ...message });
  return message;
}

/** Reads leniently, for a message that is only looked at. */
export function peek(line: Buffer | string): JsonObject {
  try {
    const value: unknown = JSON.parse(line.toString());
    return isJsonObject(value) ? value : {};
  } catch {
    return {};
  }
}

export function toolCallOf(message: JsonObject): ToolCall {
  const params = objectAt(message, "params");
  const { name, arguments: given, requestState, inputResponses } = params;
  if (typeof name !== "string" || !(given === undefined || given === null || isObject(given))) {
    throw new ProtocolError(INVALID_PARAMS, "A tool call needs a name, and its arguments as an object.");
  }
  refuseLookalikes({ arguments: 0, ...params });
  refuseLookalikes(given ?? {});
  const resumes = (requestState ?? inputResponses) === undefined ? undefined : { state: requestState };
  return { name, arguments: given ?? undefined, resumes };
}

/** Go's JSON decoder, for one, ignores letter case, and would take `Amount` for the `amount` that was judged. */
function refuseLookalikes(members: JsonObject): void {
  const names = Object.keys(members);
  if (new Set(names.map(foldCase)).size < names.length) {
    throw new ProtocolError(INVALID_REQUEST, "Two member names differ only in letter case.");
  }
}

/** A result, not an error, so that the model reads it and the connection goes on. */
export function refusalResult(refusal: Refusal): JsonObject {
  const text = `The tool was not run. ${refusal.message}`;
  return { resultType: "complete", isError: true, content: [{ type: "text", text }], _meta: { [NS]: refusal } };
}
