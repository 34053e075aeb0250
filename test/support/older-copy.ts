import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./scratch.js";

/** Returns what puts the gate's SQLite ledger back as it is now. */
export async function keepLedger(gate) {
  const [ledger, copy] = [join(gate.home, "ledger"), scratch()];
  await gate.stop();
  cpSync(ledger, copy, { recursive: true });
  await gate.serve();
  return async () => {
    await gate.stop();
    rmSync(ledger, { recursive: true });
    cpSync(copy, ledger, { recursive: true });
    await gate.serve();
  };
}
