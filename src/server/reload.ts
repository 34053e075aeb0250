import { type FSWatcher, watch } from "node:fs";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { openGrader } from "../exam/graders.js";
import { recordRoles } from "../gate/roles/record.js";
import type { Settings } from "../gate/settings.js";
import { createSignalResolver } from "../signals/signals.js";
import { openSettings, pathsOf, policyPaths } from "./home.js";
import { logMisreadings } from "./log.js";
import type { OpenGate } from "./open-gate.js";
import { reloadPolicies } from "./reload-policies.js";

/** How long gate.yaml must lie still before it is read, so that a save in several writes is seen whole. */
export const SETTLE = 100;

/** Brings changes in the home into force. A file that cannot be used changes nothing, and the log says why. */
export class Reloader {
  readonly #inTurn = pLimit(1);
  #watcher: FSWatcher | undefined;
  #settling: NodeJS.Timeout | undefined;

  constructor(private readonly gate: OpenGate) {}

  /** Follows `supervisors` and `relyingParties`. The folder is watched, since a save often replaces the file. */
  watch(): void {
    const { home, log } = this.gate;
    const unwatched = ({ message }: Error): void =>
      log.warn({ why: message }, "gate.yaml is not being watched: send SIGHUP after changing it");
    try {
      this.#watcher = watch(home, (_event, name) => {
        if (name !== basename(pathsOf(home).settings)) return;
        clearTimeout(this.#settling);
        this.#settling = setTimeout(() => this.#attempt(reloadParties), SETTLE);
      }).on("error", unwatched);
    } catch (error) {
      unwatched(error as Error);
    }
  }

  /** False if a file was refused. A bad gate.yaml stops everything, since a new policy may need its authorities. */
  reload(): Promise<boolean> {
    return this.#attempt(reloadAll);
  }

  async close(): Promise<void> {
    this.#watcher?.close();
    clearTimeout(this.#settling);
    await this.#inTurn(() => {});
  }

  async #attempt(reload: (gate: OpenGate) => Promise<boolean>): Promise<boolean> {
    try {
      return await this.#inTurn(reload, this.gate);
    } catch (error) {
      this.gate.log.error(
        { why: (error as Error).message },
        "not reloaded: the old settings and policies stay in force",
      );
      return false;
    }
  }
}

async function reloadParties(gate: OpenGate): Promise<boolean> {
  const saved = await savedSettings(gate);
  const { supervisors, relyingParties } = saved;
  const changed = differences(gate.settings, { ...gate.settings, supervisors, relyingParties });
  gate.settings = { ...gate.settings, supervisors, relyingParties };
  if (changed.length > 0) {
    // Not awaited, or a ledger that is slow to write would hold up the next removal.
    void recordRoles(gate);
    gate.log.info({ changed }, "reloaded");
  }
  const keys = differences(gate.settings, saved);
  if (keys.length > 0) gate.log.warn({ keys }, "these changes to gate.yaml are not in force yet: send SIGHUP");
  return true;
}

async function reloadAll(gate: OpenGate): Promise<boolean> {
  const saved = await savedSettings(gate);
  // The ledger is open, and the gate's address is in what it has signed.
  const settings = { ...saved, database: gate.settings.database, publicUrl: gate.settings.publicUrl };
  const changed = differences(gate.settings, settings);
  const { grader: oldGrader, verifier, clock } = gate;
  const paths = await policyPaths(gate.home);
  const hasNewGrader = changed.includes("judge") || changed.includes("grader");
  const grader = hasNewGrader ? await openGrader(settings, gate.home) : oldGrader;

  // Settings come first, so that no version is in force before the authorities that it reads.
  gate.settings = settings;
  gate.grader = grader;
  if (changed.includes("authorities"))
    gate.signals = createSignalResolver({ authorities: settings.authorities, verifier, clock });
  await recordRoles(gate);
  const isWhole = await reloadPolicies(gate, paths);
  gate.log.info({ changed, policies: gate.policies.ids }, "reloaded");
  const keys = differences(settings, saved);
  if (keys.length > 0) gate.log.warn({ keys }, "these changes to gate.yaml need a restart");
  if (grader !== oldGrader) await oldGrader.close();
  return isWhole;
}

/** A file with no setting in it is in the middle of a save, not an order to dismiss everyone. */
async function savedSettings({ home, settings, log }: OpenGate): Promise<Settings> {
  const saved = await openSettings(home);
  logMisreadings(log, [saved]);
  if (!saved.isBlank) return saved.value;
  log.warn("gate.yaml is missing or holds no setting, so the old settings stay in force");
  return settings;
}

function differences(before: Settings, after: Settings): (keyof Settings)[] {
  const keys = Object.keys({ ...before, ...after }) as (keyof Settings)[];
  return keys.filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
