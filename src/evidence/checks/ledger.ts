import { z } from "zod";
import { openEarlierCheckpoint } from "../../crypto/checkpoint-keys.js";
import { digest } from "../../crypto/digest.js";
import { canonicalJson, type JsonObject } from "../../crypto/json.js";
import { leafHash, verifyInclusion } from "../../crypto/merkle.js";
import { decodeBase64, NoteError } from "../../crypto/signed-note.js";
import { verifyWithWebCrypto } from "../../crypto/webcrypto.js";
import { ENTRY_KINDS, type Entries, type EvidenceBundle, STEPS, type Step } from "../bundle.js";
import { ensure, type Known, part, refuted, unknown } from "./checklist.js";
import { entryShapes, provenShape } from "./shapes.js";

/** Proves the entries that are there. One that is absent must not hide another that is forged. */
export async function includedInLedger(bundle: JsonObject, { keys }: Known<"keys">): Promise<Partial<Entries>> {
  try {
    const checkpoint = part<string>(bundle.checkpoint, "checkpoint", z.string());
    const tree = await openEarlierCheckpoint(checkpoint, keys, verifyWithWebCrypto);
    const proofs = part<JsonObject>(bundle.entries, "entries", z.object({}));
    const proven = STEPS.filter((step) => step in proofs).map((step) => {
      const { entry, inclusion } = part<EvidenceBundle["entries"][Step]>(proofs[step], `entries.${step}`, provenShape);
      const included = verifyInclusion(leafHash(canonicalJson(entry)), entry.index, inclusion.map(decodeBase64), tree);
      ensure(included, `the ${step} entry is not under the checkpoint`);
      ensure(entry.kind === ENTRY_KINDS[step], `the ${step} entry is of another kind`);
      return [step, part(entry, `entries.${step}.entry`, entryShapes[step])];
    });
    return Object.fromEntries(proven);
  } catch (error) {
    throw error instanceof NoteError ? refuted(`the checkpoint or a proof does not hold: ${error.message}`) : error;
  }
}

export function belongToCredential({ proven: entries, credential }: Known<"proven" | "credential">): Entries {
  const { id, applicationId, policyDigest, accountable = [] } = credential.credentialSubject;
  for (const [step, entry] of Object.entries(entries)) {
    ensure(entry.applicationId === applicationId && entry.agent === id, `the ${step} entry is another application's`);
  }
  const { application, issuance } = entries;
  ensure(!issuance || issuance.credentialId === digest(credential), "the ledger records another credential");
  ensure(!application || application.policy.digest === policyDigest, "the agent applied under another policy");
  ensure(
    !application || digest(application.accountable) === digest(accountable),
    "the ledger names other accountable parties",
  );
  const absent = STEPS.find((step) => !entries[step]);
  if (absent) throw unknown(`the bundle lacks entries.${absent}`);
  return entries as Entries;
}

/** Returns the supervisor's DID. */
export function bothGatesPassed({ entries, keys }: Known<"entries" | "keys">, named: unknown): string {
  const { application, understanding, approval, issuance } = entries;
  const { understandingChallenge, supervisorApproval } = issuance.gates;
  ensure(understanding.passed, "the exam was failed");
  ensure(approval.passed, "the supervisor denied the application");
  ensure(approval.understanding === digest(understanding), "the supervisor approved another result");
  ensure(
    understandingChallenge === digest(understanding) && supervisorApproval === digest(approval),
    "the credential was issued on other results",
  );
  ensure(
    application.index < understanding.index && understanding.index < approval.index && approval.index < issuance.index,
    "the entries are out of order",
  );
  ensure(![approval.agent, ...keys.dids].includes(approval.supervisor), "the approver is the agent or the gate itself");
  ensure(part(named, "supervisor", z.string()) === approval.supervisor, "the ledger names another supervisor");
  return approval.supervisor;
}
