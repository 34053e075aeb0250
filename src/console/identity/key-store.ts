import { ed25519 } from "@noble/curves/ed25519.js";
import { concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import { del, get, set, update } from "idb-keyval";
import { parseJson } from "../../crypto/json.js";
import { didKeyOf, type KeyFile, type Signer, seedOf } from "../../crypto/keys.js";
import { signerFromKeyPair } from "../../crypto/webcrypto.js";

// The private key is never extractable: this page can ask the browser to sign with it, and nothing can read it.

const SLOT = "supervisor-key";
const MAX_KEY_FILE_BYTES = 16 * 1024;
/** RFC 8410: what comes before an Ed25519 seed in PKCS #8. */
const PKCS8_PREFIX = hexToBytes("302e020100300506032b657004220420");

class KeyError extends Error {
  readonly code = "keyUnreadable";
}

/** Reaches this console's other tabs, and not the one that posts. */
const tabs = new BroadcastChannel(SLOT);

/** Calls back when another tab makes, imports or removes the key. Returns how to stop. */
export function whenKeyChanges(listener: () => void): () => void {
  tabs.addEventListener("message", listener);
  return () => tabs.removeEventListener("message", listener);
}

async function keptSigner(): Promise<Signer | undefined> {
  const pair = await get<CryptoKeyPair>(SLOT);
  return pair && signerFromKeyPair(pair);
}

/** It fetches the key for each signature, since a tab that was asleep may have missed the news of its removal. */
export async function storedKey(): Promise<Signer | undefined> {
  const { did, keyId } = (await keptSigner()) ?? {};
  if (!did || !keyId) return undefined;
  async function sign(message: Uint8Array): Promise<Uint8Array> {
    const kept = await keptSigner();
    if (!kept || kept.did !== did)
      throw new KeyError("This key has been removed from this browser. Nothing was signed.");
    return kept.sign(message);
  }
  return { did, keyId, sign };
}

async function changedKey(): Promise<Signer> {
  tabs.postMessage("changed");
  return (await storedKey()) as Signer;
}

/** Makes a key, unless this browser has one, perhaps from another tab. */
export async function ensureKey(): Promise<Signer> {
  const made = (await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"])) as CryptoKeyPair;
  await update<CryptoKeyPair>(SLOT, (kept) => kept ?? made);
  return changedKey();
}

export async function importKey(file: File): Promise<Signer> {
  const { seed, publicKey } = await readKeyFile(file);
  const pair = {
    privateKey: await crypto.subtle.importKey(
      "pkcs8",
      Uint8Array.from(concatBytes(PKCS8_PREFIX, seed)),
      "Ed25519",
      false,
      ["sign"],
    ),
    publicKey: await crypto.subtle.importKey("raw", Uint8Array.from(publicKey), "Ed25519", true, ["verify"]),
  };
  await set(SLOT, pair);
  return changedKey();
}

export const forgetKey = (): Promise<void> => del(SLOT).then(() => tabs.postMessage("changed"));

async function readKeyFile(file: File): Promise<{ seed: Uint8Array; publicKey: Uint8Array }> {
  try {
    if (file.size > MAX_KEY_FILE_BYTES) throw new Error("it is too large");
    const parsed = parseJson(await file.text());
    const seed = seedOf(parsed);
    if (!seed) throw new Error("it has no Ed25519 secretKeyMultibase");
    const publicKey = ed25519.getPublicKey(seed);
    const stated = (parsed as Partial<KeyFile>).publicKeyMultibase;
    if (stated && didKeyOf(publicKey).did !== `did:key:${stated}`) throw new Error("its two keys do not match");
    return { seed, publicKey };
  } catch (cause) {
    throw new KeyError(`${file.name} is not a key file: ${(cause as Error).message}. Choose one that keygen wrote.`);
  }
}
