import { withProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import { draftCredential, type IssuedVerdict } from "../evidence/credential.js";
import type { PolicyRef } from "../evidence/entries.js";
import { type StatusEntry, type StatusPurpose, statusEntry } from "../evidence/status-list.js";
import { type Gate, policyUrl, statusListUrl } from "../gate/gate.js";
import type { Request } from "../gate/handler.js";
import type { HeldPolicy } from "../gate/policies.js";
import { nextSerial } from "../gate/status-slots.js";
import type { DraftOffer, LedgerRecord } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import { scopeOf } from "../policy/scope.js";
import { NS, OFFER } from "../protocol/catalogue.js";
import { newStamp, type TaskDocument } from "../protocol/document.js";
import type { IssueRequest } from "../protocol/payloads.js";
import type { Evaluation } from "../signals/record.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { collectBy, findApplication, gateResult } from "./applications.js";
import { type Evidence, refusal, type Verified } from "./issuance-checks.js";

export type UnsignedOffer = TaskDocument<IssueRequest>;

/** What the five checks established. */
export interface Issuable extends Evidence, Pick<Verified, "opening"> {
  held: HeldPolicy;
  verdict: IssuedVerdict;
  tier: number;
}

/** The sender's application. Throws if it has been issued, has lapsed, or was revoked or replaced. */
export async function unfinishedApplication(
  sql: Sql,
  request: Request<"requestOffer" | "counterSign">,
  now: number,
): Promise<ApplicationRow> {
  const application = await findApplication(sql, request.payload.applicationId, request.sender);
  const { state, closed_by } = application ?? {};
  const offer =
    state && state !== "approved"
      ? await sql.find("credentials", { application_id: request.payload.applicationId })
      : undefined;
  if (offer && (offer.ended_by === "lapsed" || now >= signBy(offer))) {
    throw refusal("offerLapsed", "The offer was not signed in time. Apply again.");
  }
  if (offer?.ended_by || closed_by === "revoked")
    throw refusal("revoked", "This admission was revoked or withdrawn, and stays so.");
  if (offer?.id)
    throw refusal("alreadyIssued", "The credential is already complete.", { details: { credentialId: offer.id } });
  if (!application || closed_by === "replaced")
    throw refusal("unknownApplication", "You have no such application, or a newer one replaced it.");
  if (state === "approved" && now >= collectBy(application))
    throw refusal("offerLapsed", "The approval was not collected within seven days. Apply again.");
  return application;
}

function signBy({ lapses_at, valid_until }: CredentialRow): number {
  return lapses_at === null ? Infinity : Math.min(lapses_at, valid_until);
}

const firstReexamination = prepared((db, { id, version }: PolicyRef) =>
  db
    .selectFrom("policies as later")
    .innerJoin("policies as own", "own.id", "later.id")
    .select(({ fn }) => fn.min("later.reexamine_by").as("deadline"))
    .where("own.id", "=", id)
    .where("own.version", "=", version)
    .whereRef("later.position", ">", "own.position"),
);

/** An application may finish under a superseded version, but its credential ends with the others of that version. */
async function validUntilFor({ sql, now }: Transaction, { ref, policy }: HeldPolicy): Promise<number> {
  const deadline = (await sql.first(firstReexamination, ref))?.deadline ?? Infinity;
  if (now >= deadline) throw refusal("offerLapsed", "A newer version of the policy requires a new exam. Apply again.");
  return Math.min(now + policy.credentialLifetime, deadline);
}

export async function recordOffer(
  transaction: Transaction,
  gate: Gate,
  application: ApplicationRow,
  issuable: Issuable,
  evaluation: Evaluation,
): Promise<LedgerRecord<"credentialOffered">> {
  const { sql, now } = transaction;
  const { held, verdict, tier, opening, understanding, approval } = issuable;
  const { applicationId, agent, accountable } = opening.entry;
  const serial = await nextSerial(sql, gate.keyTerms.at(-1)?.firstList);
  const { list, index } = gate.statusSlots(serial);
  const validUntil = await validUntilFor(transaction, held);
  const entryFor = (purpose: StatusPurpose): StatusEntry =>
    statusEntry(statusListUrl(gate, list, purpose), index, purpose);

  const draft = draftCredential({
    gate: gate.did,
    agent,
    applicationId,
    accountable,
    policy: held.ref,
    verdict,
    tier,
    scope: scopeOf(held.terms.tiers, tier),
    validFrom: now,
    validUntil,
    status: held.policy.suspensionList ? [entryFor("revocation"), entryFor("suspension")] : entryFor("revocation"),
  });
  const anchors = gate.settings.anchors.map(({ namespace }) => namespace);
  const offer: DraftOffer = {
    type: OFFER.type,
    issuer: gate.did,
    recipient: agent,
    expiresAt: timestamp(Math.min(collectBy(application), validUntil)),
    payload: {
      applicationId,
      agent,
      verdict,
      tierGrant: { tier, scopeFunction: policyUrl(gate, held.ref.id, held.ref.version) },
      gates: [gateResult(understanding), gateResult(approval)],
      credential: await withProof(draft, gate.signer, { created: timestamp(now), proofPurpose: "assertionMethod" }),
      ...(anchors.length > 0 && { ext: { [NS]: { anchors } } }),
    },
    ...newStamp(now),
  };
  const detail = { offer, serial, statusList: list, statusIndex: index, evaluation };
  return transaction.record("credentialOffered", { applicationId, agent, verdict, tier }, detail);
}

export function offerFrom({ digest, detail: { offer } }: LedgerRecord<"credentialOffered">): UnsignedOffer {
  return { ...offer, payload: { ledgerHead: digest, ...offer.payload } };
}
