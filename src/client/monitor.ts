import { base64 } from "@scure/base";
import { z } from "zod";
import { openCheckpoint, parseCheckpoint } from "../crypto/checkpoint.js";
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
}

export type Sighting =
  | { state: "first" | "unchanged" | "grown"; gate: string; size: number; checkpoint: string }
  /** `checkpoint` is what the gate showed. With the last one, it is the evidence. */
  | { state: "rolledBack" | "forked" | "untrusted"; problem: string; checkpoint: string }
  /** This says nothing about the ledger. */
  | { state: "unreachable"; problem: string };

const LIMITS = { timeout: 10 * SECOND, maxBytes: 64 * 1024 };

const consistencyReply = z.object({ proof: z.array(z.string().regex(/^[A-Za-z\d+/]{42}[AEIMQUYcgkosw048]=$/)) });

const originOf = (checkpoint: string): string => parseCheckpoint(`${checkpoint.split("\n\n")[0]}\n`).origin;

/** Looks at a gate's ledger once, from outside. Rejects only when `last` is not the gate's own checkpoint. */
export async function watchLedger({ url, last, gate = last && originOf(last) }: Watch): Promise<Sighting> {
  const base = url.replace(/\/+$/, "");
  const before = last && gate ? await openCheckpoint(last, gate, verifyWithWebCrypto) : undefined;
  try {
    const checkpoint = new TextDecoder().decode(await fetchBytes(`${base}/ledger/checkpoint`, LIMITS));
    return await judge(base, gate ?? originOf(checkpoint), checkpoint, before);
  } catch (error) {
    if (error instanceof FetchFailure) return { state: "unreachable", problem: error.message };
    // A proxy's error page says nothing about the ledger behind it.
    if (error instanceof NoteError) return { state: "unreachable", problem: "its answer is not a checkpoint" };
    throw error;
  }
}

async function judge(base: string, gate: string, checkpoint: string, before?: TreeHead): Promise<Sighting> {
  let tree: TreeHead;
  try {
    tree = await openCheckpoint(checkpoint, gate, verifyWithWebCrypto);
  } catch (error) {
    if (!(error instanceof NoteError) || error.code === "malformed") throw error;
    return { state: "untrusted", problem: `its checkpoint does not hold: ${error.message}`, checkpoint };
  }
  const { size } = tree;
  if (!before) return { state: "first", gate, size, checkpoint };
  if (size < before.size) {
    return { state: "rolledBack", problem: `it signed ${before.size} entries, and now shows ${size}`, checkpoint };
  }
  if (!(await provesExtension(base, before, tree))) {
    const problem = `its ${size} entries do not begin with the ${before.size} that it signed before`;
    return { state: "forked", problem, checkpoint };
  }
  return { state: size > before.size ? "grown" : "unchanged", gate, size, checkpoint };
}

async function provesExtension(base: string, older: TreeHead, newer: TreeHead): Promise<boolean> {
  if (older.size === 0) return true;
  if (older.size === newer.size) return verifyConsistency(older, newer, []);
  const reply = await fetchJson(`${base}/ledger/consistency?from=${older.size}&to=${newer.size}`, LIMITS);
  const { data } = consistencyReply.safeParse(reply);
  if (!data) throw new FetchFailure("not-json", "its answer is not a consistency proof");
  return verifyConsistency(older, newer, data.proof.map(base64.decode));
}
