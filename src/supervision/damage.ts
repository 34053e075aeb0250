import { LedgerFault } from "../ledger/records.js";

/** Gives undefined for a damaged entry. Supervisors need their lists to revoke, so one entry must not fail a whole list. */
export async function unlessDamaged<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof LedgerFault) return undefined;
    throw error;
  }
}
