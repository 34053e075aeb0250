import { base64 } from "@scure/base";
import { z } from "zod";
import { parseCheckpoint } from "../crypto/checkpoint.js";
import { namesCurrentKey, openEarlierCheckpoint, openPresentCheckpoint } from "../crypto/checkpoint-keys.js";
import { isJsonObject } from "../crypto/json.js";
import { type KeyChange, KeyHistory, KeyHistoryError } from "../crypto/key-history.js";
import { type TreeHead, verifyConsistency } from "../crypto/merkle.js";
import { NoteError } from "../crypto/signed-note.js";
import { SECOND } from "../crypto/time.js";
import { verifyWithWebCrypto } from "../crypto/webcrypto.js";
import { FetchFailure, fetchBytes, fetchJson } from "../net/http.js";

export interface Watch {
  /** The gate's base URL. */
  url: string;
  /** Undefined only on the first check, which then trusts the DID that answers. */
  gate?: string;
  /** The last checkpoint that was accepted. */
  last?: string;
  /** The key history as it was last accepted. */
  keyHistory?: readonly KeyChange[];
}

export type Sighting =
  | {
      state: "first" | "unchanged" | "grown";
      gate: string;
      size: number;
      checkpoint: string;
      keyHistory?: readonly KeyChange[];
      /** The current key, where an earlier one signed the last checkpoint. A thief's succession looks like any other. */
      newKey?: string;
    }
  /** `checkpoint` is what the gate showed. With the last one, it is the evidence. */
  | { state: "rolledBack" | "forked" | "untrusted"; problem: string; checkpoint: string }
  /** This says nothing about the ledger. */
  | { state: "unreachable"; problem: string };

const LIMITS = { timeout: 10 * SECOND, maxBytes: 64 * 1024 };

const MAX_ABOUT_BYTES = 4 * 1024 * 1024;

const consistencyReply = z.object({ proof: z.array(z.string().regex(/^[A-Za-z\d+/]{42}[AEIMQUYcgkosw048]=$/)) });

const originOf = (checkpoint: string): string => parseCheckpoint(`${checkpoint.split("\n\n")[0]}\n`).origin;

/** Looks at a gate's ledger once, from outside. Rejects only when `last` is not the gate's own checkpoint. */
export async function watchLedger({
  url,
  last,
  keyHistory = [],
  gate = last ? originOf(last) : keyHistory[0]?.gate,
}: Watch): Promise<Sighting> {
  const base = url.replace(/\/+$/, "");
  let known = gate ? await KeyHistory.open(keyHistory, gate, verifyWithWebCrypto) : undefined;
  if (last && known) known = await keysBehind(last, known, base);
  try {
    const checkpoint = new TextDecoder().decode(await fetchBytes(`${base}/ledger/checkpoint`, LIMITS));
    return await judge(base, known ?? KeyHistory.of(originOf(checkpoint)), checkpoint, last);
  } catch (error) {
    if (error instanceof FetchFailure) return { state: "unreachable", problem: error.message };
    // A proxy's error page says nothing about the ledger behind it.
    if (error instanceof NoteError) return { state: "unreachable", problem: "its answer is not a checkpoint" };
    throw error;
  }
}

/** A checkpoint that was saved elsewhere comes with no history, and may be by a later key than is known. */
async function keysBehind(last: string, known: KeyHistory, base: string): Promise<KeyHistory> {
  try {
    await openEarlierCheckpoint(last, known, verifyWithWebCrypto);
    return known;
  } catch {
    const learning = shownHistory(base).then((shown) => known.learn(shown, verifyWithWebCrypto));
    const keys = await learning.catch(() => known);
    await openEarlierCheckpoint(last, keys, verifyWithWebCrypto);
    return keys;
  }
}

/** Asked for at every look, since a commitment binds only those who have seen it. */
async function shownHistory(base: string): Promise<unknown> {
  try {
    const about = await fetchJson(`${base}/.well-known/admission-gate`, { ...LIMITS, maxBytes: MAX_ABOUT_BYTES });
    return (isJsonObject(about) && about.keyHistory) || [];
  } catch (error) {
    // A mirror may serve the ledger's routes alone.
    if (error instanceof FetchFailure && (error.status === 404 || error.reason === "not-json")) return [];
    throw error;
  }
}

async function judge(base: string, known: KeyHistory, checkpoint: string, last?: string): Promise<Sighting> {
  let keys: KeyHistory;
  let tree: TreeHead;
  try {
    keys = await known.learn(await shownHistory(base), verifyWithWebCrypto);
    tree = await openPresentCheckpoint(checkpoint, keys, verifyWithWebCrypto);
  } catch (error) {
    if (error instanceof KeyHistoryError)
      return { state: "untrusted", problem: `its key history does not hold: ${error.message}`, checkpoint };
    if (!(error instanceof NoteError) || error.code === "malformed") throw error;
    return { state: "untrusted", problem: `its checkpoint does not hold: ${error.message}`, checkpoint };
  }
  const { size } = tree;
  const seen = { gate: keys.first, size, checkpoint, ...(keys.changes.length > 0 && { keyHistory: keys.changes }) };
  if (!last) return { state: "first", ...seen };
  const before = await openEarlierCheckpoint(last, keys, verifyWithWebCrypto).catch((error: NoteError) => error);
  if (before instanceof Error) return { state: "forked", problem: before.message, checkpoint };
  if (size < before.size) {
    return { state: "rolledBack", problem: `it signed ${before.size} entries, and now shows ${size}`, checkpoint };
  }
  if (!(await provesExtension(base, before, tree))) {
    const problem = `its ${size} entries do not begin with the ${before.size} that it signed before`;
    return { state: "forked", problem, checkpoint };
  }
  const replaced = !(await namesCurrentKey(last, keys)) && { newKey: keys.current };
  return { state: size > before.size ? "grown" : "unchanged", ...seen, ...replaced };
}

async function provesExtension(base: string, older: TreeHead, newer: TreeHead): Promise<boolean> {
  if (older.size === 0) return true;
  if (older.size === newer.size) return verifyConsistency(older, newer, []);
  const reply = await fetchJson(`${base}/ledger/consistency?from=${older.size}&to=${newer.size}`, LIMITS);
  const { data } = consistencyReply.safeParse(reply);
  if (!data) throw new FetchFailure("not-json", "its answer is not a consistency proof");
  return verifyConsistency(older, newer, data.proof.map(base64.decode));
}
