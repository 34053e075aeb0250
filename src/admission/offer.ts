import { withProof } from "../crypto/proof.js";
import { DAY, timestamp } from "../crypto/time.js";
import { draftCredential, type IssuedVerdict } from "../evidence/credential.js";
import { statusEntry } from "../evidence/status-list.js";
import { type Gate, policyUrl, statusListUrl } from "../gate/gate.js";
import type { Request } from "../gate/handler.js";
import type { HeldPolicy } from "../gate/policies.js";
import type { DraftOffer, LedgerRecord } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import { scopeOf } from "../policy/scope.js";
import { NS, OFFER } from "../protocol/catalogue.js";
import { newStamp, type TaskDocument } from "../protocol/document.js";
import type { IssueRequest } from "../protocol/payloads.js";
import type { Evaluation } from "../signals/record.js";
import type { ApplicationRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { closeApplication, findApplication, gateResult } from "./applications.js";
import { type Evidence, refusal, type Verified } from "./issuance-checks.js";

const OFFER_LIFETIME = 7 * DAY;

export type UnsignedOffer = TaskDocument<IssueRequest>;

/** What the five checks established. */
export interface Issuable extends Evidence, Pick<Verified, "opening"> {
  held: HeldPolicy;
  verdict: IssuedVerdict;
  tier: number;
}

/** The sender's application, unless its part in issuance is over. */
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
  if (offer && (offer.ended_by === "lapsed" || now >= (offer.lapses_at ?? Infinity))) {
    throw refusal("offerLapsed", "The offer was not signed in time. Apply again.");
  }
  if (offer?.ended_by || closed_by === "revoked")
    throw refusal("revoked", "This admission was revoked or withdrawn, and stays so.");
  if (offer?.id)
    throw refusal("alreadyIssued", "The credential is already complete.", { details: { credentialId: offer.id } });
  if (!application || closed_by === "replaced")
    throw refusal("unknownApplication", "You have no such application, or a newer one replaced it.");
  return application;
}

const lastSerial = prepared((db) => db.selectFrom("credentials").select("serial").orderBy("serial", "desc").limit(1));

export async function recordOffer(
  transaction: Transaction,
  gate: Gate,
  issuable: Issuable,
  evaluation: Evaluation,
): Promise<LedgerRecord<"credentialOffered">> {
  const { sql, now } = transaction;
  const { held, verdict, tier, opening, understanding, approval } = issuable;
  const { applicationId, agent, accountable } = opening.entry;
  const serial = ((await sql.first(lastSerial, {}))?.serial ?? -1) + 1;
  const { list, index } = gate.statusSlots(serial);
  const validUntil = now + held.policy.credentialLifetime;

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
    status: statusEntry(statusListUrl(gate, list), index),
  });
  const anchors = gate.settings.anchors.map(({ namespace }) => namespace);
  const offer: DraftOffer = {
    type: OFFER.type,
    issuer: gate.did,
    recipient: agent,
    expiresAt: timestamp(Math.min(now + OFFER_LIFETIME, validUntil)),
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

const LAPSED_AT_ONCE = 64;

const lapsedOffers = prepared((db, { now }: { now: number }) =>
  db
    .selectFrom("credentials")
    .select("application_id")
    .where("lapses_at", "<=", now)
    .orderBy("lapses_at")
    .limit(LAPSED_AT_ONCE),
);

/** An unsigned offer holds a credential with the gate's proof, so when it lapses its status bit must be set. */
export async function endLapsedOffers(gate: Gate): Promise<void> {
  for (let more = await gate.ledger.sql.first(lapsedOffers, { now: gate.clock() }); more; ) {
    more = await gate.ledger.write(async (transaction) => {
      const offers = await transaction.sql.all(lapsedOffers, transaction);
      for (const { application_id: id } of offers) {
        const application = await transaction.sql.find("applications", { id, state: "offered" });
        if (!application) return undefined;
        await closeApplication(transaction, gate, application, "lapsed");
      }
      return offers[LAPSED_AT_ONCE - 1];
    });
  }
}
