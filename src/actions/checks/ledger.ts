import { ledgerInput } from "../../gate/handler.js";
import { type Check, undecided } from "./check.js";

/** No fault has been found in the ledger. */
export const checkLedger: Check = ({ fault, now }) => ({
  inputs: [ledgerInput(fault, now)],
  verdict: fault ? undecided("ledgerFault") : undefined,
});
