import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { type Checkpoint, parseCheckpoint } from "./checkpoint.js";
import { SIGNATURE_BYTES, type VerifySignature } from "./keys.js";
import { decodeBase64, NoteError, type NoteKey, signaturesBy, verifierKey } from "./signed-note.js";
import { SECOND } from "./time.js";

// c2sp.org/tlog-cosignature, with Ed25519 keys.

const COSIGNATURE_TYPE = 0x04;
const PUBLIC_KEY_BYTES = 32;
const TIME_BYTES = 8;
/** The year 10000, in seconds. A later time has no RFC 3339 form. */
const END_OF_TIME = 253_402_300_800n;

export interface Cosigned extends Checkpoint {
  /** When the witness signed, by its own clock. */
  time: number;
  /** The signature line. */
  line: string;
}

/** Reads a witness's verifier key. The message of a {@link NoteError} follows the key's name in a sentence. */
export function parseWitnessKey(text: string): NoteKey {
  const problem = (message: string): NoteError => new NoteError("malformed", message);
  const [, name, encoded] = /^([^\s+\p{Cc}]+)\+[\da-f]{8}\+((?:[A-Za-z\d+/]{4})+)$/u.exec(text) ?? [];
  if (!name || !encoded)
    throw problem("must be a witness's whole verifier key, such as witness.example.com+8a1f03c2+BN3k...");
  const bytes = decodeBase64(encoded);
  if (bytes[0] !== COSIGNATURE_TYPE)
    throw problem("is a log's key, or of an unsupported type; ask the witness for its Ed25519 cosignature/v1 key");
  const key = { name, type: COSIGNATURE_TYPE, publicKey: bytes.subarray(1) };
  if (key.publicKey.length !== PUBLIC_KEY_BYTES || verifierKey(key) !== text)
    throw problem("has an id that does not match its name and key; copy it again");
  return key;
}

/** Undefined if the note has no line by this witness. Throws a {@link NoteError} if it has one that does not hold. */
export async function openCosigned(
  note: string,
  witness: NoteKey,
  verifySignature: VerifySignature,
): Promise<Cosigned | undefined> {
  const { text, signatures } = signaturesBy(witness, note);
  const [first] = signatures;
  if (!first) return undefined;
  const forged = new NoteError("untrusted", `the co-signature of ${witness.name} does not match the checkpoint`);
  if (first.bytes.length !== TIME_BYTES + SIGNATURE_BYTES) throw forged;
  const seconds = new DataView(first.bytes.buffer, first.bytes.byteOffset).getBigUint64(0);
  const message = concatBytes(utf8ToBytes(`cosignature/v1\ntime ${seconds}\n`), utf8ToBytes(text));
  const key = { curve: "Ed25519", bytes: witness.publicKey } as const;
  if (seconds >= END_OF_TIME || !(await verifySignature(key, message, first.bytes.subarray(TIME_BYTES)))) throw forged;
  return { time: Number(seconds) * SECOND, line: first.line, ...parseCheckpoint(text) };
}
