import { existsSync } from "node:fs";
import { readSeed } from "../crypto/key-file.js";
import { type KeyHistory, signKeyChange } from "../crypto/key-history.js";
import type { Signer } from "../crypto/keys.js";
import { randomSeed, signerFromSeed, verifyWithSodium } from "../crypto/sodium.js";
import { type Clock, timestamp } from "../crypto/time.js";
import { isListedParty } from "../gate/handler.js";
import type { Settings } from "../gate/settings.js";
import { readHead, signedTree } from "../ledger/checkpoints.js";
import { readKeys } from "../ledger/keys.js";
import { Ledger } from "../ledger/ledger.js";
import { LedgerFault } from "../ledger/records.js";
import { Chain, walkLedger } from "../ledger/walk.js";
import type { Sql } from "../store/sql.js";
import { refuseIfInUse } from "../store/sqlite.js";
import type { Store } from "../store/store.js";
import { writeKeysUsed } from "./gate-key.js";
import { HomeError, ledgerLocation, openHomeStore, ownerOf, pathsOf, readSettings } from "./home.js";
import { installIncoming, shelve, shelvedPath } from "./key-files.js";
import { LEDGER_RULES } from "./ledger-rules.js";

/** The change is not allowed, and nothing was changed. */
class KeyChangeRefused extends Error {
  readonly code = "keyChangeRefused";
}

export interface RotateOptions {
  /** The new key. Default: one made now. */
  seed?: Uint8Array;
  /** The DID of the only key that may follow the new one. */
  next?: string;
  clock?: Clock;
}

interface StoppedGate {
  store: Store;
  settings: Settings;
  keys: KeyHistory;
  /** Of the ledger's current key. */
  seed: Uint8Array;
  /** The key in keys/gate.json, where the ledger is from before that was appointed. */
  unappointed?: Uint8Array;
}

/** The ledger's one commit decides. Both keys are on the disk before it, so a crash at any point leaves a home that starts. */
export function rotateKey(home: string, options: RotateOptions = {}): Promise<KeyHistory> {
  return whileStopped(home, async (gate) => {
    const { keys, unappointed } = gate;
    if (keys.next && !options.seed && !unappointed)
      throw new KeyChangeRefused("the gate has committed to its next key; give that key's file with --to");
    const seed = options.seed ?? unappointed ?? randomSeed();
    const to = signerFromSeed(seed);
    if (to.did === keys.current) throw new KeyChangeRefused(`${to.did} is the gate's key already`);
    await refuseIfUnfit(gate, to.did, options.next);

    await shelve(home, "retired", gate.seed);
    if (unappointed && unappointed !== seed) await shelve(home, "retired", unappointed);
    await shelve(home, "incoming", seed);
    await writeKeysUsed(home, [...keys.dids, to.did]);
    const rotated = await record(gate, to, options);
    await installIncoming(home, to.did);
    return rotated;
  });
}

export function commitToKey(home: string, next: string, clock?: Clock): Promise<KeyHistory> {
  return whileStopped(home, async (gate) => {
    await refuseIfUnfit(gate, gate.keys.current, next);
    return record(gate, signerFromSeed(gate.seed), { next, clock });
  });
}

async function whileStopped<Result>(home: string, act: (gate: StoppedGate) => Promise<Result>): Promise<Result> {
  const settings = await readSettings(home);
  if (!settings.database) refuseIfInUse(ledgerLocation(home, settings));
  const store = await openHomeStore(home, settings);
  try {
    const first = await ownerOf(store.reads);
    if (!first) throw new HomeError("the ledger has no checkpoint, since its gate has never started");
    const keys = await readKeys(store.reads, first);
    await installIncoming(home, keys.current);
    return await act({ store, settings, keys, ...(await currentSeed(home, keys)) });
  } finally {
    await store.close();
  }
}

async function currentSeed(home: string, keys: KeyHistory): Promise<Pick<StoppedGate, "seed" | "unappointed">> {
  const { gateKey } = pathsOf(home);
  const held = existsSync(gateKey) ? await readSeed(gateKey) : undefined;
  const did = held && signerFromSeed(held).did;
  if (held && did === keys.current) return { seed: held };
  // A backup from before a rotation has been restored.
  const retired = shelvedPath(home, "retired", keys.current);
  if (held && !keys.has(did) && existsSync(retired)) return { seed: await readSeed(retired), unappointed: held };
  throw new HomeError(`the ledger's key is ${keys.current}, which must sign the change; put it in ${gateKey}`);
}

async function refuseIfUnfit({ keys, settings, store }: StoppedGate, to: string, next?: string): Promise<void> {
  const party = [to, next].find((did) => did && isListedParty(settings, did));
  const objection = [
    keys.objectionTo(to),
    next && (next === to || keys.has(next)) && "the next key must be one that the gate has never had",
    party && `${party} is the key of a supervisor or a relying party`,
  ].find(Boolean);
  if (objection) throw new KeyChangeRefused(objection);
  const fault = await faultIn(store.reads, keys);
  if (fault) throw new KeyChangeRefused(faulty(fault));
}

/** The history comes from a table. A change signed on one that was cut short would fork the gate's keys for good. */
async function faultIn(sql: Sql, keys: KeyHistory): Promise<string | null> {
  const head = await readHead(sql);
  if (head.fault) return head.fault;
  try {
    for await (const _ of walkLedger(sql, head, await signedTree(head.checkpoint, keys), new Chain(keys)));
    return null;
  } catch (error) {
    if (error instanceof LedgerFault) return error.message;
    throw error;
  }
}

const faulty = (fault: string): string => `the ledger has a fault (${fault}); see docs/recovery.md`;

/** The head is checked against the old key, and the new one signs the checkpoint that follows. */
function record(gate: StoppedGate, to: Signer, { next, clock = Date.now }: RotateOptions): Promise<KeyHistory> {
  const { store, keys, seed } = gate;
  const ledger = new Ledger({ store, keys, clock, signer: to, rules: LEDGER_RULES, verifySignature: verifyWithSodium });
  return ledger.write(
    async (transaction) => {
      const { sql, now, fault } = transaction;
      if (fault) throw new KeyChangeRefused(faulty(fault));
      if ((await readKeys(sql, keys.first)).changes.length !== keys.changes.length)
        throw new KeyChangeRefused("another command has just changed the gate's keys");
      const { size, digest: head } = await readHead(sql);
      const terms = { from: signerFromSeed(seed), to, next, ledger: { size, head }, at: timestamp(now) };
      const change = await signKeyChange(keys, terms);
      const changed = await keys.with(change, verifyWithSodium);
      await transaction.record("keyChanged", { change }, {});
      return changed;
    },
    undefined,
    "urgent",
  );
}
