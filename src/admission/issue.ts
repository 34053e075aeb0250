import type { Gate } from "../gate/gate.js";
import {
  type Command,
  evaluationFor,
  ledgerInput,
  policyInput,
  type Request,
  supervisorInput,
  type Write,
} from "../gate/handler.js";
import { readRecord } from "../ledger/records.js";
import { nextStep } from "../protocol/catalogue.js";
import { signDocument } from "../protocol/document.js";
import { TaskError } from "../protocol/errors.js";
import { observed } from "../signals/input.js";
import type { ApplicationRow } from "../store/schema.js";
import { about, endEarlierAdmission, isSuperseded } from "./applications.js";
import {
  bothGatesPassed,
  evidenceIsInLedger,
  ledgerDoesNotVerify,
  ledgerVerifies,
  tierFollowsFromAssessment,
  verdictAllowsIssuance,
} from "./issuance-checks.js";
import { type Issuable, offerFrom, recordOffer, type UnsignedOffer, unfinishedApplication } from "./offer.js";

export const requestOffer: Command<"requestOffer", UnsignedOffer> = {
  async prepare(request, gate) {
    const application = await unfinishedApplication(gate.ledger.sql, request, gate.clock());
    try {
      return offer(request, gate, await runChecks(gate, application));
    } catch (error) {
      if (error instanceof TaskError && RECORDED.has(nameOf(error))) return recordRefusal(request, gate, error);
      throw error;
    }
  },

  async finish(unsigned, gate) {
    // An offer made before a rotation is given again under the current key, with the same credential in it.
    const offer = { ...(await signDocument({ ...unsigned, issuer: gate.did }, gate.signer)) };
    return {
      offer,
      ext: nextStep("counterSign", "Check the offer, add your proof to its credential, and send that back."),
    };
  },
};

async function runChecks(gate: Gate, application: ApplicationRow): Promise<Issuable> {
  const verified = await ledgerVerifies(gate, application);
  if (application.blocked_outright) verdictAllowsIssuance(application);
  bothGatesPassed(gate, application);
  const verdict = verdictAllowsIssuance(application);
  const evidence = evidenceIsInLedger(application, verified);
  const { id, version } = verified.opening.entry.policy;
  const held = await gate.policies.of(gate.ledger.sql, { policy_id: id, policy_version: version });
  const tier = tierFollowsFromAssessment(application, evidence, held.terms.tiers);
  return { opening: verified.opening, held, verdict, tier, ...evidence };
}

function offer(request: Request<"requestOffer">, gate: Gate, issuable: Issuable): Write<UnsignedOffer> {
  return async (transaction) => {
    const { sql, now, fault } = transaction;
    const application = await unfinishedApplication(sql, request, now);
    if (fault) throw ledgerDoesNotVerify(fault);
    bothGatesPassed(gate, application);
    const earlier =
      application.state === "offered" && (await sql.find("credentials", { application_id: application.id }));
    if (earlier) return offerFrom(await readRecord(sql, "credentialOffered", { digest: earlier.offer_entry }));

    if (issuable.verdict === "failedHeldOut")
      await endEarlierAdmission(transaction, gate, application, "adverseVerdict");
    const evaluation = evaluationFor(request, gate, now, [
      ledgerInput(fault, now),
      policyInput(issuable.held, now),
      observed("understanding", { source: "ledger", now, satisfies: true, reason: issuable.verdict }),
      supervisorInput(gate, issuable.approval.entry.supervisor, application.policy_id, now),
    ]);
    return offerFrom(await recordOffer(transaction, gate, application, issuable, evaluation));
  };
}

/** The refusals that get a ledger entry: they disclose a verdict, or show damaged tables. The others add nothing new. */
const RECORDED = new Set(["blockedNoIssuance", "unknownVerdict", "evidenceNotInLedger", "tierScopeMismatch"]);

const nameOf = ({ code }: TaskError): string => code.slice(code.indexOf(":") + 1);

function recordRefusal(request: Request<"requestOffer">, gate: Gate, refusal: TaskError): Write<never> {
  return async (transaction) => {
    const { sql, now } = transaction;
    const application = await unfinishedApplication(sql, request, now);
    if (application.state === "blocked" || (await isSuperseded(sql, application))) return refusal;
    const code = nameOf(refusal);
    if (code === "blockedNoIssuance") await endEarlierAdmission(transaction, gate, application, "adverseVerdict");
    const assessment = observed("understanding", { source: "ledger", now, satisfies: false, reason: code });
    const evaluation = evaluationFor(request, gate, now, [ledgerInput(transaction.fault, now), assessment]);
    await transaction.record("issuanceRefused", { ...about(application), code }, { evaluation });
    return refusal;
  };
}
