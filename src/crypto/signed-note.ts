import { equalBytes } from "@noble/curves/utils.js";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { base64 } from "@scure/base";
import type { Signer, VerifySignature } from "./keys.js";
import { sha256 } from "./sha256.js";

// c2sp.org/signed-note, with Ed25519 keys.

export interface NoteKey {
  name: string;
  publicKey: Uint8Array;
  /** The byte that names its kind of signature. Default: 1, plain Ed25519. */
  type?: number;
}

/** `malformed` text is no note at all; an `untrusted` note is well formed, but not signed by the key expected. */
export class NoteError extends Error {
  constructor(
    readonly code: "malformed" | "untrusted",
    message: string,
  ) {
    super(message);
  }
}

const KEY_ID_BYTES = 4;
const MAX_SIGNATURES = 100;
const SIGNATURE_LINE = /^— ([^\s+]+) (\S+)$/u;

const keyBytesOf = ({ type = 1, publicKey }: NoteKey): Uint8Array => concatBytes(Uint8Array.of(type), publicKey);

function keyIdOf(key: NoteKey): Uint8Array {
  return sha256(concatBytes(utf8ToBytes(`${key.name}\n`), keyBytesOf(key))).subarray(0, KEY_ID_BYTES);
}

/** The text in which a key is handed to others. */
export function verifierKey(key: NoteKey): string {
  return `${key.name}+${bytesToHex(keyIdOf(key))}+${base64.encode(keyBytesOf(key))}`;
}

export function decodeBase64(text: string): Uint8Array {
  try {
    return base64.decode(text);
  } catch {
    throw new NoteError("malformed", "a line is not valid base64");
  }
}

export async function signNote(text: string, key: NoteKey, signer: Signer): Promise<string> {
  const signature = await signer.sign(utf8ToBytes(text));
  return `${text}\n— ${key.name} ${base64.encode(concatBytes(keyIdOf(key), signature))}\n`;
}

export function splitNote(note: string): { text: string; lines: string[] } {
  const split = note.lastIndexOf("\n\n");
  if (/[^\n -\u{10ffff}]/u.test(note)) throw new NoteError("malformed", "it holds a control character");
  if (split < 0 || !note.endsWith("\n")) throw new NoteError("malformed", "it has no complete signature lines");
  const lines = note.slice(split + 2, -1).split("\n");
  if (lines.length > MAX_SIGNATURES) throw new NoteError("malformed", `it has over ${MAX_SIGNATURES} signatures`);
  return { text: note.slice(0, split + 1), lines };
}

/** The lines that bear a key's name and id, not yet verified. `bytes` is what follows the id. */
export function signaturesBy(
  key: NoteKey,
  note: string,
): { text: string; signatures: { line: string; bytes: Uint8Array }[] } {
  const { text, lines } = splitNote(note);
  const keyId = keyIdOf(key);
  const signatures = lines.flatMap((line) => {
    const [, name, encoded] = SIGNATURE_LINE.exec(line) ?? [];
    if (!encoded) throw new NoteError("malformed", "a line after the text is not a signature");
    const bytes = decodeBase64(encoded);
    return name === key.name && equalBytes(bytes.subarray(0, KEY_ID_BYTES), keyId)
      ? [{ line, bytes: bytes.subarray(KEY_ID_BYTES) }]
      : [];
  });
  return { text, signatures };
}

/** Returns a note's text if `key` signed it. Signatures by other keys are skipped. */
export async function openNote(note: string, key: NoteKey, verifySignature: VerifySignature): Promise<string> {
  const { text, signatures } = signaturesBy(key, note);
  if (signatures.length === 0) throw new NoteError("untrusted", `it is not signed by ${key.name}`);
  for (const { bytes } of signatures) {
    const holds = await verifySignature({ curve: "Ed25519", bytes: key.publicKey }, utf8ToBytes(text), bytes);
    if (!holds) throw new NoteError("untrusted", "its signature does not match its text");
  }
  return text;
}
