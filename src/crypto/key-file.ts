import { randomBytes } from "node:crypto";
import { link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { parseJson } from "./json.js";
import { type KeyFile, type Signer, seedOf, toKeyFile } from "./keys.js";
import { nodeSigner } from "./node-signer.js";

export class KeyFileError extends Error {
  constructor(
    readonly code: "keyMissing" | "keyUnreadable" | "keyExists",
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Writes a new key, for its owner only, and never over an existing file. */
export async function createKeyFile(path: string): Promise<Signer> {
  const seed = randomBytes(32);
  const signer = nodeSigner(seed);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  // The name appears only once the key is whole, so neither a crash nor a second process meets an empty file.
  const draft = `${path}.${crypto.randomUUID()}.partial`;
  try {
    await writeFile(draft, `${JSON.stringify(toKeyFile(signer.did, seed), null, 2)}\n`, { mode: 0o600, flush: true });
    await link(draft, path).catch((cause: NodeJS.ErrnoException) => {
      throw cause.code === "EEXIST" ? new KeyFileError("keyExists", `${path} exists, and is left as it is`) : cause;
    });
  } finally {
    await rm(draft, { force: true });
  }
  return signer;
}

export async function readSeed(path: string): Promise<Uint8Array> {
  try {
    const file = parseJson(await readFile(path));
    const seed = seedOf(file);
    if (!seed) throw new Error("it has no Ed25519 secretKeyMultibase");
    // Any 32 bytes are a seed, so a damaged secret would quietly become another identity.
    const { publicKeyMultibase } = file as Partial<KeyFile>;
    if (publicKeyMultibase && nodeSigner(seed).did !== `did:key:${publicKeyMultibase}`) {
      throw new Error("its secret key does not match its public key");
    }
    return seed;
  } catch (cause) {
    throw (cause as NodeJS.ErrnoException).code === "ENOENT"
      ? new KeyFileError("keyMissing", `there is no key at ${path}; make one with: admission-gate keygen ${path}`)
      : new KeyFileError("keyUnreadable", `${path} is not a key file: ${(cause as Error).message}`, { cause });
  }
}

/**
 * Reads a key written by `admission-gate keygen`.
 *
 * @example
 * const signer = await readKeyFile("agent.key.json");
 */
export async function readKeyFile(path: string): Promise<Signer> {
  return nodeSigner(await readSeed(path));
}
