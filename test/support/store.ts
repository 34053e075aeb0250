import { join } from "node:path";
import { signerFromSeed, verifyWithSodium } from "../../src/crypto/sodium.js";
import { Ledger } from "../../src/ledger/ledger.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { openStore } from "../../src/store/store.js";
import { afterFile } from "./cleanup.js";
import { newPostgresDatabase, onPostgres } from "./database.js";
import { scratch } from "./scratch.js";

/** Where to make a database of the kind that this run tests. */
export const newLocation = async () => (onPostgres ? newPostgresDatabase() : join(scratch(), "gate.db"));

/** A store that is closed when the test file ends. */
export async function newStore(location) {
  const store = await openStore(location ?? (await newLocation()));
  afterFile(() => store.close());
  return store;
}

export const ledgerOn = (store, signer = signerFromSeed()) =>
  new Ledger({ store, rules: LEDGER_RULES, signer, verifySignature: verifyWithSodium, clock: Date.now });

/** An entry that needs no request and changes no table. */
export const appendFiller = (ledger) =>
  ledger.write((tx) =>
    tx.record("applicationClosed", { applicationId: "app-0", agent: "did:x:y", cause: "lapsed" }, {}),
  );
