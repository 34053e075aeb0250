import { existsSync } from "node:fs";
import { stat, statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { readKeyFile } from "../../crypto/key-file.js";
import type { PolicyFile } from "../../gate/policies.js";
import { findParty, type Settings } from "../../gate/settings.js";
import { isLoopback } from "../../net/http.js";
import type { Policy } from "../../policy/policy.js";
import { adviceOf, type Problem, placeOf } from "../../policy/problems.js";
import { hasKeySignedLedger, LEDGER_LOST } from "../../server/gate-key.js";
import { openSettings, pathsOf, readLedger, readPolicies } from "../../server/home.js";
import { UsageError } from "../output.js";
import { checking, error, type Finding, type Note, ok, warning } from "./finding.js";
import { hookSettingNotes } from "./hooks.js";
import { examineLedger } from "./ledger.js";

const LOW_DISK = 1024 ** 3;

export async function examineHome(home: string, now: number): Promise<Finding[]> {
  if (!existsSync(home)) throw new UsageError(`${home} does not exist; is --home right?`);
  let settings: Settings | undefined;
  let policies: PolicyFile[] = [];
  const findings = [
    ...(await checking("settings", async () => {
      const file = await openSettings(home);
      settings = file.value;
      return [...settingsNotes(settings), ...hookSettingNotes(settings), ...file.warnings.map(misreading)];
    })),
    ...(await checking("policies", async () => {
      policies = await readPolicies(home);
      return [...policyNotes(policies, settings), ...policies.flatMap(({ warnings }) => warnings.map(misreading))];
    })),
    ...(await checking("key", () => keyNotes(home))),
  ];
  // Without the settings, nothing says which database is the home's.
  if (!settings) return findings;
  const { sqlite, gateKey } = pathsOf(home);
  if (!settings.database && !existsSync(sqlite)) {
    if (await hasKeySignedLedger(home).catch(() => false))
      return [...findings, { check: "ledger", ...error(LEDGER_LOST) }];
    const lost = "there is a key but no ledger; if this gate has served before, restore its ledger before you serve it";
    return [...findings, { check: "ledger", ...(existsSync(gateKey) ? warning(lost) : ok("made on first start")) }];
  }
  const examination = { home, settings, policies, now };
  return [
    ...findings,
    ...(await checking("ledger", () => readLedger(home, (sql) => examineLedger(sql, examination)))),
    ...(settings.database ? [] : await checking("disk", () => diskNotes(dirname(sqlite)))),
  ];
}

const misreading = (problem: Problem): Note => warning(`${placeOf(problem)}: ${adviceOf(problem)}`);

function settingsNotes({ publicUrl, rateLimit, judge, relyingParties }: Settings): Note[] {
  const url = publicUrl === undefined ? undefined : new URL(publicUrl);
  const isPublic = url !== undefined && !isLoopback(url.hostname);
  const unset = [judge?.apiKeyEnv, ...relyingParties.map(({ tokenEnv }) => tokenEnv)].filter(
    (name) => name !== undefined && !process.env[name],
  );
  return [
    ok("valid"),
    ...(isPublic && url.protocol !== "https:"
      ? [warning("publicUrl is not HTTPS, so answers and tokens travel in the clear")]
      : []),
    ...(isPublic && !rateLimit ? [warning("rateLimit is off on a public address")] : []),
    ...unset.map((name) => warning(`${name} is not set here; the gate needs it in its environment`)),
  ];
}

function policyNotes(files: PolicyFile[], settings: Settings | undefined): Note[] {
  const policies = files.map(({ policy }) => policy);
  if (policies.length === 0)
    return [warning("there are none, so nobody can apply; write one with: admission-gate policy new")];
  const loaded = ok(policies.map(({ id, version }) => `${id}/${version}`).join(", "));
  if (!settings) return [loaded];
  const named = new Set([...settings.supervisors, ...settings.relyingParties].flatMap((party) => party.policies ?? []));
  const unknown = [...named].filter((id) => !policies.some((policy) => policy.id === id));
  return [
    loaded,
    ...policies.flatMap((policy) => wiringNotes(policy, settings)),
    ...unknown.map((id) => warning(`gate.yaml gives a party the policy ${id}, which this home does not hold`)),
  ];
}

function wiringNotes({ id, signals }: Policy, { supervisors, authorities }: Settings): Note[] {
  const isSupervised = supervisors.some(({ did }) => findParty(supervisors, did, id));
  const asked = new Set([...signals.values()].flatMap((signal) => ("authorities" in signal ? signal.authorities : [])));
  const missing = [...asked].filter((name) => !Object.hasOwn(authorities, name));
  return [
    ...(isSupervised
      ? []
      : [warning(`${id} has no supervisor in gate.yaml, so nobody can be admitted or revoked under it`)]),
    ...missing.map((name) =>
      warning(`${id} reads a signal from ${name}, which gate.yaml does not list under authorities`),
    ),
  ];
}

async function keyNotes(home: string): Promise<Note[]> {
  const { gateKey } = pathsOf(home);
  if (!existsSync(gateKey)) return [];
  const { did } = await readKeyFile(gateKey);
  const isShared = process.platform !== "win32" && ((await stat(gateKey)).mode & 0o077) !== 0;
  return [isShared ? error(`others can read ${gateKey}; run: chmod 600 ${gateKey}`) : ok(did)];
}

async function diskNotes(folder: string): Promise<Note[]> {
  const { bavail, bsize } = await statfs(folder);
  const free = `${((bavail * bsize) / 1024 ** 3).toFixed(1)} GiB free`;
  return [bavail * bsize < LOW_DISK ? warning(`${free}; on a full disk the gate refuses every change`) : ok(free)];
}
