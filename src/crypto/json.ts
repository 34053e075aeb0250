import { configure } from "safe-stable-stringify";

export type JsonObject = Record<string, unknown>;

export const MAX_JSON_DEPTH = 64;

/** Text that has no single canonical form, and so cannot be signed or digested. */
export class JsonError extends Error {
  readonly code = "invalidJson";
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Strict, or an infinite number would get the digest of `null`. */
const stringify = configure({ strict: true });

/**
 * RFC 8785, which for I-JSON is `JSON.stringify` with members sorted. Values from outside must come through
 * {@link parseJson} first. An absent value gives the empty text, which no JSON value has.
 */
export function canonicalJson(value: unknown): string {
  return stringify(value) ?? "";
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Reads I-JSON (RFC 7493), refusing whatever two parsers could read differently. */
export function parseJson(source: string | Uint8Array, maxDepth: number = MAX_JSON_DEPTH): unknown {
  let text: string;
  let value: unknown;
  try {
    text = typeof source === "string" ? source : utf8.decode(source);
    value = JSON.parse(text);
  } catch (cause) {
    throw new JsonError("it is not JSON in UTF-8", { cause });
  }
  // JSON.parse keeps only the last of two members with one name, so the counts differ.
  if (membersWritten(text, maxDepth) !== membersKept(value)) throw new JsonError("an object repeats a member name");
  return value;
}

/** The same text with each escape blanked, so that a string is a run between quotes. Millions of escapes would overflow a pattern. */
export const withoutEscapes = (json: string): string => json.replace(/\\./g, "__");

const TOKEN = /"[^"]*"|[{}[\]:]|-?\d[\d.eE+-]*/g;
const LONG_INTEGER = /^-?\d{16,}$/;

function membersWritten(text: string, maxDepth: number): number {
  let members = 0;
  let depth = 0;
  for (const token of withoutEscapes(text).match(TOKEN) ?? []) {
    if (token === ":") members++;
    else if (token === "}" || token === "]") depth--;
    else if (token === "{" || token === "[") depth++;
    else if (token[0] !== '"') checkNumber(token);
    if (depth > maxDepth) throw new JsonError(`it is nested more than ${maxDepth} levels deep`);
  }
  return members;
}

function checkNumber(literal: string): void {
  const value = Number(literal);
  const rounded = (): boolean => String(value) !== literal && BigInt(value) !== BigInt(literal);
  if (!Number.isFinite(value) || (LONG_INTEGER.test(literal) && rounded())) {
    throw new JsonError("a number is too large to be held exactly; send it as a string");
  }
}

function membersKept(value: unknown): number {
  if (typeof value === "string" && !value.isWellFormed()) throw new JsonError("a string holds a lone surrogate");
  if (typeof value !== "object" || value === null) return 0;
  let members = 0;
  if (Array.isArray(value)) {
    for (const item of value) members += membersKept(item);
    return members;
  }
  for (const name of Object.keys(value)) members += 1 + membersKept(name) + membersKept((value as JsonObject)[name]);
  return members;
}
