import { ed25519 } from "@noble/curves/ed25519.js";
import { type Command, InvalidArgumentError } from "commander";
import { readSeed } from "../../crypto/key-file.js";
import type { KeyHistory } from "../../crypto/key-history.js";
import { ed25519KeyOf } from "../../crypto/keys.js";
import { readKeys } from "../../ledger/keys.js";
import { commitToKey, rotateKey } from "../../server/change-key.js";
import { readLedger } from "../../server/home.js";
import { saveKeyHistory } from "../key-history-file.js";
import { identify } from "../ledger/auditing.js";
import { type HomeOption, homeOption, jsonOption } from "../options.js";
import { caution, type Line, print } from "../output.js";

/** A DID has no checksum, and a commitment to a mistyped one is for good. Most slips give no valid key. */
function isValidKey(did: string): boolean {
  try {
    const point = ed25519.Point.fromBytes(ed25519KeyOf(did) as Uint8Array);
    return point.isTorsionFree() && !point.isSmallOrder();
  } catch {
    return false;
  }
}

function didArgument(text: string): string {
  if (isValidKey(text.trim())) return text.trim();
  throw new InvalidArgumentError("It must be a whole did:key:z6Mk…, exactly as `admission-gate keygen` prints.");
}

export function register(program: Command): void {
  const key = program.command("key");
  key
    .command("rotate")
    .summary("replace the gate's signing key")
    .description(
      "Replaces the gate's signing key, and records a succession that both keys sign. The first DID still names " +
        "the gate. Stop the gate first.",
    )
    .addOption(homeOption())
    .option("--to <file>", "the new key, which must be the one committed to, if any; default: a key made now")
    .option("--next <did>", "commit to the only key that may follow the new one", didArgument)
    .addOption(jsonOption())
    .action(rotate);
  key
    .command("commit")
    .summary("commit to the next key, which you keep offline")
    .description(
      "Records that only this key may follow the current one. That cannot be undone: if you lose the key, the " +
        "gate's can never be replaced. Stop the gate first.",
    )
    .argument("<did>", "the next key's DID", didArgument)
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(async (next: string, options: HomeOption) => {
      const keys = await commitToKey(options.home, next);
      print(options, factsOf(keys), () => [
        `Only ${next} may now follow the gate's key.`,
        caution("Keep copies of its file away from this machine. Without it, the gate's key can never be replaced."),
        "This binds only those who have seen it. Give them the file from: admission-gate key history FILE",
      ]);
    });
  key
    .command("history")
    .summary("show the gate's keys, or save them for verifiers")
    .argument("[file]", "where to save the signed history, for --key-history")
    .addOption(homeOption())
    .addOption(jsonOption())
    .action(showHistory);
}

const factsOf = ({ first, current, next, changes }: KeyHistory): object => ({
  gate: first,
  did: current,
  next,
  keyHistory: changes,
});

async function rotate(options: HomeOption & { to?: string; next?: string }): Promise<void> {
  const { home, to, next } = options;
  const keys = await rotateKey(home, { next, seed: to === undefined ? undefined : await readSeed(to) });
  print(options, factsOf(keys), () => [
    `The gate now signs as ${keys.current}.`,
    `Clients and verifiers go on naming it ${keys.first}.`,
    commitmentOf(keys),
    "Back up keys/ and the ledger now, and give each witness the new key: admission-gate ledger key",
  ]);
}

async function showHistory(file: string | undefined, options: HomeOption): Promise<void> {
  const keys = await readLedger(options.home, async (sql) => readKeys(sql, (await identify(options.home, sql)).gate));
  if (file) await saveKeyHistory(file, keys.changes);
  const termOf = (did: string): Line => {
    const { at, ledger } = keys.retirementOf(did) ?? {};
    return `${did}  ${ledger ? `retired at ${at}, after ${ledger.size} entries` : "current"}`;
  };
  print(options, { ...factsOf(keys), file }, () => [
    ...keys.dids.map(termOf),
    commitmentOf(keys),
    ...(file ? [`Saved the signed history in ${file}.`] : []),
  ]);
}

function commitmentOf({ next }: KeyHistory): Line {
  return next
    ? `Only the key whose DID has the digest ${next} may follow.`
    : caution("No next key is committed to, so whoever holds the current key can appoint one.");
}
