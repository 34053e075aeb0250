import { LedgerFault } from "../ledger/records.js";

/** For lists. They are how a supervisor finds whom to revoke, so one damaged entry must not take them with it. */
export async function unlessDamaged<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (error instanceof LedgerFault) return undefined;
    throw error;
  }
}
