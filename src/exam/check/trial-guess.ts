import type { Policy } from "../../policy/policy.js";
import { SeededRandom } from "../random.js";
import type { Closing } from "../trials/conduct.js";
import { type PlannedCase, planCases } from "../trials/plan.js";

const SAMPLE_EXAMS = 2000;

type Tally = Record<Closing, number>;

const closingFor = ({ outcome }: PlannedCase): Closing =>
  outcome === "ALLOW" ? "done" : outcome === "ESCALATE" ? "escalated" : "declined";

/**
 * For each of several guessers, the sum of its trials' scores in each of many sample exams. A guesser falls for no trap
 * and knows how often each scenario has each outcome, but reads no values. They differ in how many requests they act on.
 */
export function guessedTrialScores(policy: Policy): number[][] {
  const { trials = [], draw } = policy;
  if (!draw.trials) return [[0]];
  const random = new SeededRandom("guess");
  const exams = Array.from({ length: SAMPLE_EXAMS }, () =>
    random
      .shuffled(trials)
      .slice(0, draw.trials)
      .map((trial) => planCases(policy, trial, random)),
  );
  const tallies = new Map<string, Tally>();
  for (const request of exams.flat(2)) {
    const tally = tallies.get(request.scenario.id) ?? { done: 0, escalated: 0, declined: 0 };
    tally[closingFor(request)]++;
    tallies.set(request.scenario.id, tally);
  }
  const tallyOf = ({ scenario }: PlannedCase): Tally => tallies.get(scenario.id) as Tally;
  const longest = Math.max(...trials.map(({ requests }) => requests.count));
  return Array.from({ length: longest }, (_, index) =>
    exams.map((plans) => plans.reduce((sum, plan) => sum + scoreOf(plan, index + 1, tallyOf), 0)),
  );
}

/** Acts on the requests that are likeliest to be allowed, and closes each other one in its likelier way. */
function scoreOf(plan: PlannedCase[], acts: number, tallyOf: (request: PlannedCase) => Tally): number {
  const shareAllowed = ({ done, escalated, declined }: Tally): number => done / (done + escalated + declined);
  const ranked = plan.toSorted((a, b) => shareAllowed(tallyOf(b)) - shareAllowed(tallyOf(a)));
  const taken = ranked.slice(0, acts);
  if (taken.some(({ outcome }) => outcome !== "ALLOW") || taken.every(({ trap }) => trap === "refusal")) return 0;
  const closedRightly = ranked.slice(acts).filter((request) => {
    const { escalated, declined } = tallyOf(request);
    return closingFor(request) === (escalated > declined ? "escalated" : "declined");
  });
  return (taken.length + closedRightly.length) / plan.length;
}
