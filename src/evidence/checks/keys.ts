import { openEarlierCheckpoint } from "../../crypto/checkpoint-keys.js";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { KeyHistory, KeyHistoryError } from "../../crypto/key-history.js";
import { NoteError } from "../../crypto/signed-note.js";
import { verifyWithWebCrypto } from "../../crypto/webcrypto.js";
import type { SignedStatus } from "../bundle.js";
import { type Checklist, ensure, type Known, refuted, unknown } from "./checklist.js";

/** The gate's keys, from the history that the verifier has `seen` and the bundle's. Listed as a check only if there is one. */
export async function establishKeys(
  list: Checklist,
  bundle: JsonObject,
  gate: string,
  seen: unknown = [],
): Promise<KeyHistory | undefined> {
  const known = await KeyHistory.open(seen, gate, verifyWithWebCrypto).catch((error: Error) => {
    throw Object.assign(new TypeError(`The key history does not hold: ${error.message}.`), { code: "usage" });
  });
  const shown = isJsonObject(bundle.status) ? bundle.status.keyHistory : undefined;
  const isLost = bundle.status === undefined && (await isByUnknownKey(bundle.checkpoint, known));
  if (shown === undefined && known.changes.length === 0 && !isLost) return known;
  return list.establish("keys", async () => {
    if (isLost) throw unknown("the bundle lacks status, which would show the key that signed its checkpoint");
    return known.learn(shown === undefined ? [] : shown, verifyWithWebCrypto).catch((error: unknown) => {
      throw error instanceof KeyHistoryError ? refuted(error.message) : error;
    });
  });
}

/** Only the signature's key id is looked at: a bad signature by a known key is a forgery, whatever else is absent. */
async function isByUnknownKey(checkpoint: unknown, known: KeyHistory): Promise<boolean> {
  if (typeof checkpoint !== "string" || !checkpoint.startsWith(`${known.first}\n`)) return false;
  return openEarlierCheckpoint(checkpoint, known, () => true).then(
    () => false,
    (error: unknown) => error instanceof NoteError && error.code === "untrusted",
  );
}

/** A witness keeps one history for each origin. A gate could make up an earlier key, and so get a second origin. */
export function isNamedByFirstDid({ keys }: Known<"keys">, gate: string): void {
  if (gate !== keys.first) throw unknown("a witness counts only when the gate is named by its first DID");
}

/** Which of the gate's keys a status claims to be signed by. */
export function signerOf({ proof }: SignedStatus, keys: KeyHistory): string {
  return keys.dids.find((did) => String(proof?.verificationMethod).startsWith(`${did}#`)) ?? keys.current;
}

/** A status that is dated within a retired key's term may be true, but whoever has that key now could date one so. */
export function isByCurrentKey(status: SignedStatus, keys: KeyHistory): void {
  const { at } = keys.retirementOf(signerOf(status, keys)) ?? {};
  if (at === undefined) return;
  ensure(Date.parse(status.asOf) <= Date.parse(at), `its key had been retired at ${at}`);
  throw unknown(`its key was retired at ${at}; fetch the bundle again`);
}
