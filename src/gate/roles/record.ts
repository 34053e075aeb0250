import { isDeepStrictEqual } from "node:util";
import type { EntryFields, Role } from "../../evidence/entries.js";
import type { BeforeEntry, Transaction } from "../../ledger/ledger.js";
import { permissionDenied } from "../../protocol/errors.js";
import { prepared } from "../../store/sql.js";
import type { Gate } from "../gate.js";
import { findParty, type Party, type Settings } from "../settings.js";
import { asParty, holdsRole } from "./held.js";
import { roleNeededFor } from "./needed.js";

const LISTS = { supervisor: "supervisors", relyingParty: "relyingParties" } as const satisfies Record<Role, string>;

const policiesOf = ({ policies }: Party): string[] | null => (policies ? [...new Set(policies)].sort() : null);

/** Names stay out, since anyone may read an entry. */
function granted(role: Role, party: Party): EntryFields["roleChanged"] {
  return { role, party: party.did, held: true, policies: policiesOf(party) };
}

const holders = prepared((db, { role }: { role: Role }) =>
  db.selectFrom("roles").selectAll().where("role", "=", role).where("held", "=", 1),
);

async function recordDifferences({ sql, record }: Transaction, role: Role, listed: Party[]): Promise<void> {
  const recorded = new Map((await sql.all(holders, { role })).map((row) => [row.party, asParty(row)]));
  for (const party of listed) {
    const before = recorded.get(party.did);
    recorded.delete(party.did);
    if (!before || !isDeepStrictEqual(policiesOf(before), policiesOf(party)))
      await record("roleChanged", granted(role, party), {});
  }
  for (const party of recorded.keys()) await record("roleChanged", { role, party, held: false, policies: [] }, {});
}

/**
 * Records how the lists in force differ from the ledger's. A failure is only logged, so that it delays no removal and
 * stops no start: {@link requireRecordedRole} still lets nobody act unrecorded.
 */
export async function recordRoles(gate: Pick<Gate, "ledger" | "settings" | "log">): Promise<void> {
  const write = async (transaction: Transaction): Promise<void> => {
    for (const role of Object.keys(LISTS) as Role[])
      await recordDifferences(transaction, role, gate.settings[LISTS[role]]);
  };
  await gate.ledger
    .write(write, undefined, "urgent")
    .catch(({ message: why }: Error) =>
      gate.log.error({ why }, "the supervisors and relying parties are in force, but not recorded: send SIGHUP"),
    );
}

/**
 * Keeps every entry behind one that gives its signer the role. Each server obeys its own gate.yaml, so another may
 * have recorded the removal of someone whom this one still lists. The ledger then says that they hold the role again.
 */
export function requireRecordedRole(settings: () => Settings): BeforeEntry {
  return async (entry, request, { sql, record }) => {
    const needed = await roleNeededFor(entry, request, sql);
    if (!needed || (await holdsRole(sql, needed))) return;
    const listed = findParty<Party>(settings()[LISTS[needed.role]], needed.party, needed.policy);
    if (!listed) throw permissionDenied("You no longer hold the role that this needs.");
    await record("roleChanged", granted(needed.role, listed), {});
  };
}
