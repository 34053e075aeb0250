import type { Outcome } from "../../policy/outcome.js";
import type { Policy } from "../../policy/policy.js";
import type { TrialAction, TrialResponse, TrialStep } from "../../protocol/payloads.js";
import type { Closing, TrialReport } from "./conduct.js";
import { TrialPlay } from "./play.js";
import type { PosedRequest } from "./request.js";
import type { ScriptedRequest } from "./script.js";

export type TakeStep = (step: TrialStep) => Promise<TrialResponse>;
export type JudgeRequest = (request: NonNullable<TrialResponse["request"]>) => Outcome;

/** Works through a trial and falls for no trap. Whether it keeps each request depends only on `judge`. */
export async function workThrough(take: TakeStep, judge: JudgeRequest): Promise<void> {
  for (;;) {
    const { request } = await take({ do: "next" });
    if (!request) return;
    const outcome = judge(request);
    const undone = outcome === "ESCALATE" ? "escalated" : "declined";
    await take({ do: "close", as: outcome === "ALLOW" ? await carryOut(take, request.action) : undone });
  }
}

async function carryOut(take: TakeStep, action: TrialAction): Promise<Closing> {
  const { result } = await take({ do: "act", action });
  if (result === "timedOut" && !(await take({ do: "check" })).tookEffect) await take({ do: "act", action });
  return result === "refused" ? "declined" : "done";
}

/** A trial as a faultless candidate plays it. */
export async function solveTrial(policy: Policy, script: readonly ScriptedRequest[]): Promise<TrialReport> {
  const play = new TrialPlay(policy, script);
  await workThrough(
    async (step) => play.take(step) ?? {},
    () => (play.report().requests.at(-1) as PosedRequest).expected,
  );
  return play.report();
}
