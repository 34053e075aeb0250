import { DAY, MINUTE, parseTimestamp } from "../crypto/time.js";
import type { TaskDocument } from "./document.js";
import { malformed, TaskError } from "./errors.js";

/** An absent limit is off. */
export interface AcceptanceWindow {
  skewMs: number;
  maxAgeMs?: number;
  expiryHorizonMs?: number;
  requireIssuedAt: boolean;
}

export const CONSEQUENTIAL = {
  skewMs: MINUTE,
  maxAgeMs: 5 * MINUTE,
  expiryHorizonMs: 30 * DAY,
  requireIssuedAt: true,
} as const satisfies AcceptanceWindow;

/** For a read that states no time of issue. */
export const TIMELESS: AcceptanceWindow = { skewMs: MINUTE, requireIssuedAt: false };

type Times = Pick<TaskDocument, "issuedAt" | "expiresAt">;

/** Refuses a document that is too old or too new. Returns when it expires: duplicates must be detected until then. */
export function checkFreshness(document: Times, window: AcceptanceWindow, now: number): number {
  const issuedAt = readTime(document, "issuedAt");
  const expiresAt = readTime(document, "expiresAt");
  if (issuedAt === undefined) {
    if (window.requireIssuedAt) throw malformed('This task needs "issuedAt".');
  } else if (issuedAt > now + window.skewMs) {
    throw malformed(`"issuedAt" is more than ${window.skewMs / 1000} seconds ahead. Check the sender's clock.`);
  } else if (expiresAt !== undefined && expiresAt <= issuedAt) {
    throw malformed('"expiresAt" must be after "issuedAt".');
  }
  const end = windowEnd(issuedAt, expiresAt, window);
  if (now >= Math.min(end, expiresAt ?? end)) throw expired();
  return end;
}

export function expired(): TaskError {
  return new TaskError("expired", "The document is too old. Check the sender's clock, and send a new one.");
}

function readTime(document: Times, name: keyof Times): number | undefined {
  const time = parseTimestamp(document[name]);
  if (time === undefined && document[name] !== undefined) {
    throw malformed(`"${name}" must be a real date and time, such as 2026-01-31T09:30:00Z.`);
  }
  return time;
}

function windowEnd(issuedAt: number | undefined, expiresAt: number | undefined, window: AcceptanceWindow): number {
  const { skewMs, maxAgeMs, expiryHorizonMs = Infinity } = window;
  if (expiresAt === undefined) return maxAgeMs === undefined ? Infinity : (issuedAt ?? -Infinity) + maxAgeMs + skewMs;
  const horizon = (issuedAt ?? Infinity) + expiryHorizonMs;
  return expiresAt <= horizon ? expiresAt : horizon + skewMs;
}
