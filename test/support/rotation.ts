import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createKeyFile, readKeyFile } from "../../src/crypto/key-file.js";
import { KeyHistory, signKeyChange } from "../../src/crypto/key-history.js";
import { verifyWithSodium } from "../../src/crypto/sodium.js";
import { cli } from "./cli.js";
import { scratch } from "./scratch.js";

export const gateKeyOf = ({ home }) => readKeyFile(join(home, "keys/gate.json"));

/** Stops a test gate, runs `key ...` on its home, and serves it again. Its clients go on naming it as before. */
export async function changeKey(gate, ...args) {
  const { did } = gate;
  await gate.stop();
  const { status, stdout, stderr } = await cli(["key", ...args, "--home", gate.home, "--json"]);
  expect(status, stderr).toBe(0);
  await gate.serve();
  gate.attach(gate.url, did ?? gate.inner.keys.first);
  return JSON.parse(stdout);
}

export const rotate = (gate, ...args) => changeKey(gate, "rotate", ...args);

/** Copies the home as it is now. Returns what serves that copy at the gate's address. */
export async function copyHome(gate) {
  const home = scratch();
  await gate.stop();
  cpSync(gate.home, home, { recursive: true });
  await gate.serve();
  return async () => {
    await gate.stop();
    gate.home = home;
    await gate.serve();
  };
}

/** A key that is kept away from the home. */
export async function offlineKey() {
  const file = join(scratch(), "next.json");
  const signer = await createKeyFile(file);
  return { file, signer, did: signer.did };
}

/** Signs one more change on a list of them, with no check. `terms` replace the defaults. */
export async function extended(changes, from, to, terms = {}) {
  const history = await KeyHistory.open(changes, from.did, verifyWithSodium);
  const ledger = { size: (changes.at(-1)?.ledger.size ?? 0) + 10, head: null };
  return [...changes, await signKeyChange(history, { from, to, ledger, at: new Date().toISOString(), ...terms })];
}
