import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { SECOND } from "../crypto/time.js";
import type { Ledger } from "../ledger/ledger.js";
import type { TaskName } from "../protocol/catalogue.js";
import type { TaskError } from "../protocol/errors.js";
import type { Decision } from "../protocol/payloads.js";
import type { Capacity } from "./limits/capacity.js";
import { TurnedAway } from "./limits/refusals.js";
import { ROLES } from "./limits/roles.js";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60];

/** What /metrics serves. Every label's values are fixed by the source or the settings, never by a caller. */
export class Metrics {
  readonly registry = new Registry();
  readonly #tasks = this.#counter(
    "admission_gate_tasks_total",
    "Trust Tasks answered. refused is an established no; incomplete means that the gate could not find out.",
    ["task", "result", "code"],
  );
  readonly #decisions = this.#counter("admission_gate_decisions_total", "Decisions on actions.", [
    "outcome",
    "evaluation",
  ]);
  readonly #turnedAway = this.#counter(
    "admission_gate_turned_away_total",
    "Requests that a limit turned away, on any route.",
    ["reason"],
  );
  readonly audits = this.#counter("admission_gate_audits_total", "Background audits that finished, clean or not.");
  readonly notices = this.#counter("admission_gate_notices_total", "Tries to send a notice.", ["hook", "result"]);
  readonly #givenUp = this.#gauge("admission_gate_hook_given_up", "1 while a hook that refuses is given up.", ["hook"]);
  readonly #witnessed = this.#gauge("admission_gate_witnessed_entries", "Entries that a witness has co-signed.", [
    "witness",
  ]);
  readonly #duration = new Histogram({
    name: "admission_gate_task_duration_seconds",
    help: "From a document's arrival to its answer.",
    labelNames: ["task"],
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly #cpu = this.#counter("process_cpu_seconds_total", "User and system CPU time, of all threads.");
  readonly #memory = this.#gauge("process_resident_memory_bytes", "Resident memory.");
  readonly #entries = this.#gauge("admission_gate_ledger_entries", "Entries in the ledger, when it was last readable.");
  readonly #fault = this.#gauge("admission_gate_ledger_fault", "1 while a fault stops issuing and allowing.");
  readonly #readable = this.#gauge("admission_gate_ledger_readable", "0 when the database does not answer.");
  readonly #waiting = this.#gauge("admission_gate_writes_waiting", "Writes that wait for the next commit.");
  readonly #inHand = this.#gauge("admission_gate_requests_in_hand", "Requests that are being worked on.", ["role"]);

  constructor(
    private readonly ledger: Ledger,
    private readonly capacity: Capacity,
  ) {}

  /** `since` is the `performance.now()` of its arrival. */
  answered(task: TaskName | "unknown", since: number, payload?: object, error?: TaskError): void {
    const decision = ["decide", "redeem", "authorize"].includes(task) ? (payload as Decision | undefined) : undefined;
    if (decision) this.decided(decision);
    if (error) this.countIfTurnedAway(error);
    const result = error ? resultOfError(error) : decision ? resultOfDecision(decision) : "ok";
    this.#tasks.inc({ task, result, code: error?.code ?? "" });
    this.#duration.observe({ task }, (performance.now() - since) / SECOND);
  }

  decided({ outcome, evaluation }: Pick<Decision, "outcome" | "evaluation">): void {
    this.#decisions.inc({ outcome, evaluation });
  }

  countIfTurnedAway(error: TaskError): void {
    if (error instanceof TurnedAway) this.#turnedAway.inc({ reason: error.reason });
  }

  showHooks(hooks: { destination: string }[], givenUp: { destination: string }[]): void {
    this.#givenUp.reset();
    for (const { destination } of hooks) this.#givenUp.set({ hook: destination }, 0);
    for (const { destination } of givenUp) this.#givenUp.set({ hook: destination }, 1);
  }

  showWitnesses(sizes: { witness: string; size: number }[]): void {
    this.#witnessed.reset();
    for (const { witness, size } of sizes) this.#witnessed.set({ witness }, size);
  }

  /** `head` is absent when the database does not answer, which is when the rest matters most. */
  text(head: { size: number; fault: string | null } | undefined): Promise<string> {
    const { user, system } = process.cpuUsage();
    this.#cpu.reset();
    this.#cpu.inc((user + system) / 1e6);
    this.#memory.set(process.memoryUsage.rss());
    this.#readable.set(head ? 1 : 0);
    if (head) {
      this.#entries.set(head.size);
      this.#fault.set(head.fault ? 1 : 0);
    }
    this.#waiting.set(this.ledger.waitingWrites);
    for (const role of ROLES) this.#inHand.set({ role }, this.capacity.inHand(role));
    return this.registry.metrics();
  }

  #counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  #gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }
}

function resultOfDecision({ outcome, evaluation }: Decision): string {
  if (outcome === "ALLOW") return "ok";
  if (evaluation === "incomplete") return "incomplete";
  return outcome === "ESCALATE" ? "ok" : "refused";
}

function resultOfError(error: TaskError): string {
  if (error instanceof TurnedAway) return "turnedAway";
  if (error.code === "internalError") return "failed";
  // A retryable refusal with a cause met a failure; one without only waits, as for a supervisor.
  const unknown = error.httpStatus === 503 || (error.retryable && error.cause !== undefined);
  return unknown || error.code.endsWith(":ledgerDoesNotVerify") ? "incomplete" : "refused";
}
