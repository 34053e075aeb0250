import { isJsonObject, JsonError, type JsonObject, parseJson } from "../crypto/json.js";
import type { KeyChange } from "../crypto/key-history.js";
import type { Proof } from "../crypto/proof.js";
import type { PublishedPolicy } from "../policy/published.js";
import type { StatusResponse } from "../protocol/payloads.js";
import type { ApprovalStatement } from "./approval.js";
import type { Credential } from "./credential.js";
import type { Entry } from "./entries.js";
import type { Witnessed } from "./witnessed.js";

/** The four entries behind an admission, in the order that they are written. */
export const ENTRY_KINDS = {
  application: "applicationOpened",
  understanding: "understandingGate",
  approval: "supervisorGate",
  issuance: "credentialIssued",
} as const;

export type Step = keyof typeof ENTRY_KINDS;
export const STEPS = Object.keys(ENTRY_KINDS) as Step[];

export type Entries = { [S in Step]: Entry<(typeof ENTRY_KINDS)[S]> };

export const STATUS_TYPE = "AdmissionEvidenceStatus";

export type SignedStatus = StatusResponse & {
  type: typeof STATUS_TYPE;
  asOf: string;
  /** Digests of the parts that could otherwise vary: a policy's `marking` is unsigned, and a checkpoint takes more lines. */
  covers: { policy: string; checkpoint: string };
  /** Here, and not beside `supervisor`, since released verifiers refuse a new part. Absent if none was signed. */
  approval?: ApprovalStatement;
  /** Absent until the gate changes its key, or commits to the next. */
  keyHistory?: readonly KeyChange[];
  proof: Proof;
  /** The newest checkpoint that each witness co-signed, tied to the bundle's own. */
  witnessed?: Witnessed[];
};

/** What `GET /evidence/<credentialId>` gives. No signature spans it, so a missing part differs from an altered one. */
export interface EvidenceBundle {
  credential: Credential;
  policy: PublishedPolicy;
  entries: Record<Step, { entry: Entry; inclusion: string[] }>;
  checkpoint: string;
  /** The DID of the supervisor who approved. */
  supervisor: string;
  status: SignedStatus;
}

export const PARTS: (keyof EvidenceBundle)[] = [
  "credential",
  "policy",
  "entries",
  "checkpoint",
  "supervisor",
  "status",
];

/** Room for the longest policy text, however it is escaped. */
export const MAX_BUNDLE_BYTES = 8 * 1024 * 1024;

/** The input is not an evidence bundle at all. */
export class NotABundle extends Error {
  readonly code = "notABundle";

  constructor(problem: string) {
    super(`This is not an evidence bundle: ${problem}.`);
  }
}

/** Checks only that the input is a bundle. Any part may still be absent or forged. */
export function readBundle(source: unknown): JsonObject {
  const value = parse(source);
  if (!isJsonObject(value)) throw new NotABundle("it is not a JSON object");
  const parts = PARTS.filter((part) => part in value).length;
  if (parts > Object.keys(value).length / 2) return value;
  throw new NotABundle(`a bundle's members are ${PARTS.join(", ")}`);
}

function parse(source: unknown): unknown {
  const bytes =
    source instanceof Uint8Array
      ? source
      : new TextEncoder().encode(typeof source === "string" ? source : JSON.stringify(source));
  if (bytes.length > MAX_BUNDLE_BYTES) throw new NotABundle(`it is over ${MAX_BUNDLE_BYTES} bytes`);
  try {
    return parseJson(bytes);
  } catch (error) {
    throw error instanceof JsonError ? new NotABundle(error.message) : error;
  }
}
