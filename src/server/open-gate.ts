import { hkdfSync } from "node:crypto";
import type { Logger } from "pino";
import { createKeyResolver, type ResolveKeys } from "../crypto/did.js";
import { signerFromSeed, verifyWithSodium } from "../crypto/sodium.js";
import type { Clock } from "../crypto/time.js";
import type { ClosableGrader } from "../exam/grader.js";
import { openGrader } from "../exam/graders.js";
import { prepareCases } from "../exam/scenarios/prepare.js";
import type { Sender } from "../gate/delivery.js";
import type { Gate } from "../gate/gate.js";
import { createGrants } from "../gate/grants.js";
import { readKeyTerms } from "../gate/key-terms.js";
import { FaultNotices } from "../gate/notices/fault.js";
import { OutboxRelay } from "../gate/outbox-relay.js";
import { Policies } from "../gate/policies.js";
import { recordRoles, requireRecordedRole } from "../gate/roles/record.js";
import { createSessions } from "../gate/sessions.js";
import { createStatusSlots } from "../gate/status-slots.js";
import { WitnessRelay } from "../gate/witnesses/relay.js";
import { Ledger } from "../ledger/ledger.js";
import { createSignalResolver } from "../signals/signals.js";
import type { Store } from "../store/store.js";
import { reportFault } from "./failures.js";
import { markKeyUsed, openGateKey, openLedgerStore } from "./gate-key.js";
import { openSettings, readPolicies } from "./home.js";
import { LEDGER_RULES } from "./ledger-rules.js";
import { Capacity } from "./limits/capacity.js";
import { Claims } from "./limits/claims.js";
import { RateLimits } from "./limits/rate-limits.js";
import { logMisreadings } from "./log.js";
import { Metrics } from "./metrics.js";

export interface GateOptions {
  home: string;
  log: Logger;
  clock?: Clock;
  resolveKeys?: ResolveKeys;
  /** Lets a key whose ledger is lost begin another. */
  newLedger?: boolean;
}

export interface OpenGate extends Gate {
  readonly home: string;
  readonly store: Store;
  readonly rateLimits: RateLimits;
  readonly claims: Claims;
  readonly capacity: Capacity;
  readonly metrics: Metrics;
  readonly faultNotices: FaultNotices;
  readonly witnessRelay: WitnessRelay;
  grader: ClosableGrader;
  /** The gate is stopping, and takes no new request. */
  draining: boolean;
}

/** Wires a gate together from its home folder. It reads no history, so it is as quick for a long ledger as for a new one. */
export async function openGate(options: GateOptions): Promise<OpenGate> {
  const { home, log, clock = Date.now, resolveKeys = createKeyResolver() } = options;
  const settingsFile = await openSettings(home);
  const policyFiles = await readPolicies(home);
  logMisreadings(log, [settingsFile, ...policyFiles]);
  const settings = settingsFile.value;
  const grader = await openGrader(settings, home);
  const store = await openLedgerStore(home, settings, options);
  try {
    const { seed, keys, retiredSigners } = await openGateKey(home, store.reads);
    const secretFor = (use: string): Uint8Array => new Uint8Array(hkdfSync("sha256", seed, "admission-gate", use, 32));
    const signer = signerFromSeed(seed);
    const verifier = { resolveKeys, verifySignature: verifyWithSodium };
    const beforeEntry = requireRecordedRole(() => gate.settings);
    const ledger = new Ledger({
      store,
      beforeEntry,
      rules: LEDGER_RULES,
      signer,
      keys,
      clock,
      verifySignature: verifyWithSodium,
    });
    const capacity = new Capacity();
    const sender: Sender = {
      ...{ ledger, signer, clock, log },
      settings: () => gate.settings,
      countNotice: (hook, result) => gate.metrics.notices.inc({ hook, result }),
    };
    const gate: OpenGate = {
      ...{ home, store, log, clock, settings, signer, verifier, ledger, grader, capacity },
      ...{ did: signer.did, keys, retiredSigners, keyTerms: await readKeyTerms(store.reads, keys) },
      url: settings.publicUrl ?? "",
      policies: new Policies(),
      grants: await createGrants(signer, keys.first),
      sessions: createSessions(secretFor("sessions"), clock),
      statusSlots: createStatusSlots(secretFor("status slots")),
      signals: createSignalResolver({ authorities: settings.authorities, verifier, clock }),
      relay: new OutboxRelay(sender),
      faultNotices: new FaultNotices(sender),
      witnessRelay: new WitnessRelay(sender, (fault) => reportFault(gate, fault)),
      rateLimits: new RateLimits(() => gate),
      claims: new Claims(() => gate),
      metrics: new Metrics(ledger, capacity),
      draining: false,
    };
    await gate.policies.publish(ledger, policyFiles);
    gate.policies.serve(policyFiles);
    await recordRoles(gate);
    await markKeyUsed(gate);
    // Only applications wait for this. Decisions are served meanwhile.
    for (const { policy } of policyFiles) {
      prepareCases(policy).catch((err) => log.error({ err, policy: policy.id }, "exam cases could not be prepared"));
    }
    return gate;
  } catch (error) {
    await store.close();
    throw error;
  }
}

export async function closeGate({ relay, witnessRelay, ledger, grader, store }: OpenGate): Promise<void> {
  await Promise.all([relay.idle(), witnessRelay.close()]);
  await ledger.idle();
  await Promise.all([grader.close(), store.close()]);
}
