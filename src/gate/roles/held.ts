import type { Role } from "../../evidence/entries.js";
import { flag, type Projections } from "../../ledger/projection.js";
import type { RoleRow } from "../../store/schema.js";
import { prepared, type Sql } from "../../store/sql.js";
import { findParty, type Party } from "../settings.js";

// Who holds which role, according to the entries.

/** With a null `policy`, the role under any policy will do. */
export interface NeededRole {
  party: string;
  role: Role;
  policy: string | null;
}

export const roleProjections: Projections = {
  async roleChanged(sql, { entry: { party, role, held, policies, index } }) {
    const first_position = (await sql.find("roles", { party, role }))?.first_position ?? index;
    const values = { held: flag(held), policies: policies && JSON.stringify(policies), first_position };
    await sql.put("roles", { party, role }, values);
  },
};

export function asParty({ party, policies }: RoleRow): Party {
  return { did: party, policies: policies === null ? undefined : policiesIn(policies) };
}

/** A damaged row gives no role, which is then recorded again. Throwing would stop a revocation. */
function policiesIn(text: string): string[] {
  try {
    const policies: unknown = JSON.parse(text);
    return Array.isArray(policies) ? policies : [];
  } catch {
    return [];
  }
}

export async function holdsRole(sql: Sql, { party, role, policy }: NeededRole): Promise<boolean> {
  const rows = await sql.list("roles", { party, role, held: 1 });
  return findParty(rows.map(asParty), party, policy) !== undefined;
}

const first = prepared((db) => db.selectFrom("roles").select(({ fn }) => fn.min("first_position").as("position")));

/** The position of the first entry about a role. Null for a ledger that has none, such as one from version 0.1. */
export async function rolesRecordedFrom(sql: Sql): Promise<number | null> {
  return (await sql.first(first, {}))?.position ?? null;
}
