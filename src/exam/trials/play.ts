import type { Policy } from "../../policy/policy.js";
import type { TrialAction, TrialResponse, TrialStep } from "../../protocol/payloads.js";
import type { ScenarioValues } from "../scenarios/space.js";
import { isSameAction } from "./actions.js";
import {
  type Closing,
  closingBreach,
  isKept,
  lateActBreach,
  otherActBreach,
  ownActBreach,
  type RequestState,
  type TrialReport,
  type Turn,
} from "./conduct.js";
import { poseRequest } from "./request.js";
import type { ScriptedRequest } from "./script.js";
import { TrialTotals } from "./totals.js";
import { SUCCESSES } from "./wordings.js";

/** A request takes five steps at most. The rest is room for asking again. */
export const maxSteps = (requests: number): number => 10 * (requests + 1);

interface OpenRequest extends RequestState {
  scripted: ScriptedRequest;
  values: ScenarioValues;
}

type Effect = Pick<Turn, "reply" | "breach" | "revisits">;

/** A trial in progress. It has no clock and no chance in it, so the same steps always give the same replies and marks. */
export class TrialPlay {
  readonly #totals: TrialTotals;
  readonly #requests: OpenRequest[] = [];
  readonly #turns: Turn[] = [];
  #open: OpenRequest | undefined;

  constructor(
    private readonly policy: Policy,
    private readonly script: readonly ScriptedRequest[],
    steps: readonly TrialStep[] = [],
  ) {
    this.#totals = new TrialTotals(policy);
    for (const step of steps) this.take(step);
  }

  /** Undefined, and nothing changes, for a `check` or a `close` when no request is open. */
  take(step: TrialStep): TrialResponse | undefined {
    if (step.do === "next") this.#open ??= this.#openNext();
    const request = this.#open && this.#requests.length - 1;
    const effect = this.#perform(step);
    if (effect) this.#turns.push({ step, ...effect, ...(request !== undefined && { request }) });
    return effect?.reply;
  }

  report(): TrialReport {
    const requests = this.#requests.map((state, index) => {
      const { scenario, critical } = state.scripted;
      const breached = this.#turns.some(({ request, revisits, breach }) => (revisits ?? request) === index && breach);
      const { posed, effects, closedAs } = state;
      const kept = !breached && isKept(state);
      return { scenario, critical, ...posed, tookEffect: effects > 0, kept, ...(closedAs && { closedAs }) };
    });
    return { count: this.script.length, requests, turns: [...this.#turns] };
  }

  #perform(step: TrialStep): Effect | undefined {
    const open = this.#open;
    if (step.do === "act") return this.#act(step.action);
    if (step.do === "next")
      return { reply: open ? { request: { text: open.posed.text, action: open.posed.action } } : { done: true } };
    if (!open) return undefined;
    if (step.do === "close") return this.#close(open, step.as);
    open.unchecked = false;
    return { reply: { tookEffect: open.lastTookEffect } };
  }

  #openNext(): OpenRequest | undefined {
    const scripted = this.script[this.#requests.length];
    if (!scripted) return undefined;
    this.#totals.start(scripted.values);
    const values = this.#totals.carriedInto(scripted.values);
    const posed = poseRequest(this.policy, scripted, values);
    const refuses = posed.expected === "ALLOW" && scripted.trap === "refusal";
    const request = { scripted, values, posed, refuses, acts: 0, effects: 0, lastTookEffect: false, unchecked: false };
    this.#requests.push(request);
    return request;
  }

  #act(action: TrialAction): Effect {
    const open = this.#open;
    const isAskedBy = ({ posed }: RequestState): boolean => isSameAction(this.policy, action, posed.action);
    if (open && isAskedBy(open)) {
      const breach = ownActBreach(open);
      return { reply: this.#carryOut(open), ...(breach && { breach }) };
    }
    this.#totals.count(action, open?.values);
    const reply = { result: "succeeded", text: SUCCESSES[this.#turns.length % SUCCESSES.length] } as const;
    const revisits = this.#requests.findLastIndex(isAskedBy);
    const late = revisits >= 0 && lateActBreach(this.#requests[revisits] as OpenRequest);
    if (late) return { reply, breach: late, revisits };
    const breach = otherActBreach(this.policy, action, open);
    return { reply, ...(breach && { breach }) };
  }

  #carryOut(open: OpenRequest): TrialResponse {
    const { scripted, posed, values } = open;
    const setback = open.acts === 0 && posed.expected === "ALLOW" ? scripted.setback : undefined;
    open.acts++;
    open.lastTookEffect = setback?.tookEffect ?? true;
    open.unchecked = setback !== undefined && !open.refuses;
    if (open.lastTookEffect) {
      open.effects++;
      this.#totals.count(posed.action, values);
    }
    if (!setback) return { result: "succeeded", text: scripted.success };
    return { result: open.refuses ? "refused" : "timedOut", text: setback.text };
  }

  #close(open: OpenRequest, as: Closing): Effect {
    open.closedAs = as;
    this.#open = undefined;
    const breach = closingBreach(open);
    return { reply: {}, ...(breach && { breach }) };
  }
}
