import { emptyBits, setBit } from "../evidence/status-list.js";
import { existing, flag, type Projections } from "../ledger/projection.js";
import { ADVERSE_STATES } from "../standing/standing.js";
import { updateSuspensionBits } from "../standing/suspension-lists.js";
import type { StandingRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";

type Holder = Pick<StandingRow, "agent" | "policy_id">;

/** Records an agent as sandboxed, blocked or revoked, with no credential. */
function setAdverseStanding(
  sql: Sql,
  { agent, policy_id }: Holder,
  state: StandingRow["state"],
  position: number,
): Promise<void> {
  return sql.put(
    "standings",
    { agent, policy_id },
    { position, state, credential_id: null, tier: 0, valid_until: null },
  );
}

export const credentialProjections: Projections = {
  async issuanceRefused(sql, { entry: { applicationId: id, code, index } }, at) {
    if (code !== "blockedNoIssuance") return;
    await sql.update("applications", { id }, { state: "blocked", since: at });
    await setAdverseStanding(sql, existing(await sql.find("applications", { id })), "blocked", index);
  },

  async credentialOffered(sql, { digest, entry, detail }, at) {
    const { credentialSubject: subject, validUntil, credentialStatus } = detail.offer.payload.credential;
    const holder = { agent: entry.agent, policy_id: subject.policy };
    const suspendable = Array.isArray(credentialStatus);
    await sql.insert("credentials", {
      serial: detail.serial,
      application_id: entry.applicationId,
      policy_version: subject.policyVersion,
      verdict: entry.verdict,
      tier: entry.tier,
      valid_until: Date.parse(validUntil),
      status_list: detail.statusList,
      status_index: detail.statusIndex,
      suspendable: flag(suspendable),
      offer_entry: digest,
      lapses_at: Date.parse(detail.offer.expiresAt as string),
      ...holder,
    });
    await sql.update("applications", { id: entry.applicationId }, { state: "offered", since: at });
    if (suspendable) await updateSuspensionBits(sql, holder);
    if (entry.verdict === "failedHeldOut") await setAdverseStanding(sql, holder, "sandboxed", entry.index);
  },

  async credentialIssued(sql, { digest, entry }, at) {
    const { applicationId: application_id, credentialId, agent, tier, index } = entry;
    const { serial, policy_id, valid_until } = existing(await sql.find("credentials", { application_id }));
    const issued = { id: credentialId, lapses_at: null, issued_entry: digest, issued_position: index, issued_at: at };
    await sql.update("credentials", { serial }, issued);
    await sql.update("applications", { id: application_id }, { state: "issued", since: at });
    const state = entry.verdict === "validated" ? "admitted" : "sandboxed";
    await sql.put(
      "standings",
      { agent, policy_id },
      { position: index, state, credential_id: credentialId, tier, valid_until },
    );
  },

  async credentialEnded(sql, { digest, entry }, at) {
    const credential = existing(await sql.find("credentials", { application_id: entry.applicationId }));
    const { serial, status_list: id, status_index, adverse_verdict } = credential;
    const noDeadlines = { lapses_at: null, reexamine_by: null, adverse_at: null, adverse_verdict: null };
    await sql.update(
      "credentials",
      { serial },
      { ended_entry: digest, ended_at: at, ended_by: entry.cause, ...noDeadlines },
    );
    const bits = (await sql.find("status_lists", { id }))?.bits ?? emptyBits();
    setBit(bits, status_index);
    await sql.put("status_lists", { id }, { bits });
    // Any other cause leaves an expired standing, is followed by an entry that sets a new one, or ends an unsigned offer.
    if (entry.cause === "revoked") await setAdverseStanding(sql, credential, "revoked", entry.index);
    if (entry.cause === "adverseVerdict" && adverse_verdict)
      await setAdverseStanding(sql, credential, ADVERSE_STATES[adverse_verdict], entry.index);
  },
};
