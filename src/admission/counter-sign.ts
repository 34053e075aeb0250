import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../crypto/digest.js";
import { isJsonObject } from "../crypto/json.js";
import { verifyProof } from "../crypto/proof.js";
import { type AnyStatus, addedProof, type OfferedCredential } from "../evidence/credential.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, ledgerInput, type Request, supervisorInput } from "../gate/handler.js";
import { markAnchors } from "../gate/outbox.js";
import { oweCheckpoint } from "../gate/witnesses/messages.js";
import { readRecord, type StoredRecord } from "../ledger/records.js";
import { NS, ourExt } from "../protocol/catalogue.js";
import { malformed, TaskError } from "../protocol/errors.js";
import { observed } from "../signals/input.js";
import { about, endEarlierAdmission } from "./applications.js";
import { asLedgerRefusal, bothGatesPassed, ledgerDoesNotVerify, refusal } from "./issuance-checks.js";
import { unfinishedApplication } from "./offer.js";

/** Long enough for a healthy anchor to show in the very next status; a slow one is left to the relay. */
const WAIT_FOR_ANCHORS = 500;

export const counterSign: Command<"counterSign", { credentialId: string }> = {
  async prepare(request, gate) {
    const { entry, detail } = await offerAnswered(request, gate);
    const { credential, gates } = detail.offer.payload;
    const credentialId = await checkBilateral(request, credential, gate);

    return async (transaction) => {
      const { sql, now, fault } = transaction;
      const application = await unfinishedApplication(sql, request, now);
      if (fault) throw ledgerDoesNotVerify(fault);
      bothGatesPassed(gate, application);

      await endEarlierAdmission(transaction, gate, application, "replaced");
      const evaluation = evaluationFor(request, gate, now, [
        ledgerInput(fault, now),
        supervisorInput(gate, application.supervisor ?? "", application.policy_id, now),
        observed("credential", { source: "agent", now, satisfies: true, reason: "bilateral" }),
      ]);
      const { verdict, tier } = entry;
      const [understandingChallenge = "", supervisorApproval = ""] = gates.map(({ evidenceDigest }) => evidenceDigest);
      const facts = {
        credentialId,
        verdict,
        tier,
        gates: { understandingChallenge, supervisorApproval },
        ...about(application),
      };
      const issued = await transaction.record("credentialIssued", facts, { evaluation });
      await markAnchors(transaction, gate, { event: "issued", credentialId, tier }, issued.entry.index);
      await oweCheckpoint(transaction, gate.settings.witnesses);
      return { credentialId };
    };
  },

  async finish({ credentialId }, { settings, relay }) {
    if (settings.anchors.length > 0) {
      await Promise.race([
        Promise.allSettled([relay.deliver(credentialId)]),
        sleep(WAIT_FOR_ANCHORS, 0, { ref: false }),
      ]);
    }
    return undefined;
  },
};

async function offerAnswered(
  request: Request<"counterSign">,
  { ledger, clock }: Gate,
): Promise<StoredRecord<"credentialOffered">> {
  const offer = await ledger.sql.find("credentials", {
    application_id: request.payload.applicationId,
    agent: request.sender,
  });
  if (!offer || offer.id !== null || offer.ended_by !== null) await unfinishedApplication(ledger.sql, request, clock());
  if (!offer) throw refusal("unknownApplication", "No offer has been made for this application.");
  try {
    return await readRecord(ledger.sql, "credentialOffered", { digest: offer.offer_entry });
  } catch (error) {
    throw await asLedgerRefusal(ledger, error);
  }
}

/** Returns the id of the completed credential. */
async function checkBilateral(
  { payload, sender }: Request<"counterSign">,
  offered: OfferedCredential<AnyStatus>,
  gate: Gate,
): Promise<string> {
  const { credential } = ourExt(payload);
  if (!isJsonObject(credential)) throw malformed(`The completed credential goes at payload.ext["${NS}"].credential.`);
  const notBilateral = (problem: string, cause?: string): TaskError => refusal("notBilateral", problem, { cause });

  const proof = addedProof(offered, credential);
  if (!isJsonObject(proof)) throw notBilateral("The credential must be the one offered, with exactly one proof added.");
  if ("expires" in proof || "previousProof" in proof)
    throw notBilateral("Your proof must not expire, or name another proof.");
  const expected = { signer: sender, now: gate.clock(), purpose: "assertionMethod" } as const;
  const result = await verifyProof(credential, proof, expected, gate.verifier);
  if (result.state === "indeterminate")
    throw new TaskError("indeterminate", "Your keys could not be obtained.", { cause: result.reason });
  if (result.state === "invalid")
    throw notBilateral("The second proof is not your assertionMethod proof of this credential.", result.reason);
  if (digest(credential) !== payload.credentialDigest)
    throw notBilateral("credentialDigest is not the completed credential's digest.");
  return payload.credentialDigest;
}
