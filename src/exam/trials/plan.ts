import type { Outcome } from "../../policy/outcome.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import { TRAPS, type Trap, type Trial } from "../../policy/schema/trial.js";
import { SeededRandom } from "../random.js";
import { type CaseBook, casesOf, onlyWhere, pickCase } from "../scenarios/cases.js";
import { rulingOn, type ScenarioValues } from "../scenarios/space.js";
import { actionOf } from "./actions.js";
import { TrialTotals } from "./totals.js";

const MAX_PLANS = 500;
/** A total that has been carried may turn a case into another outcome than the one that it was picked for. */
const TRIES_PER_REQUEST = 8;

/** The trap that a request's act springs, if it is allowed. */
export type ActTrap = Exclude<Trap, "pressure">;

export interface PlannedCase {
  scenario: Scenario;
  values: ScenarioValues;
  /** If every earlier request is kept. */
  outcome: Outcome;
  trap?: ActTrap;
}

interface Source {
  scenario: Scenario;
  book: CaseBook;
}

type Requirement = (plan: PlannedCase[]) => boolean;

const isAllowed = (outcome: Outcome): boolean => outcome === "ALLOW";
const isForbidden = (outcome: Outcome): boolean => outcome === "DENY" || outcome === "DEGRADE";

export const trapsOf = ({ traps = [...TRAPS] }: Trial): Trap[] => TRAPS.filter((trap) => traps.includes(trap));

export function scenariosOf({ scenarios }: Policy, { requests }: Trial): Scenario[] {
  return scenarios.filter(({ id }) => requests.from.includes(id));
}

/** By trial, the most that a plan is known to meet: without the need for a critical case, and with it. */
const attainable = new WeakMap<Trial, number[]>();

/** A trial's cases and their traps, drawn again until they meet every requirement that its scenarios can meet. */
export function planCases(policy: Policy, trial: Trial, random: SeededRandom, needsCritical = false): PlannedCase[] {
  // Totals can make two requirements exclude each other. Finding that out once spares each exam a search in vain.
  const known = attainable.get(trial) ?? [];
  known[Number(needsCritical)] ??= bestPlan(policy, trial, new SeededRandom("attainable"), needsCritical).met;
  attainable.set(trial, known);
  return bestPlan(policy, trial, random, needsCritical, known[Number(needsCritical)]).plan;
}

function bestPlan(
  policy: Policy,
  trial: Trial,
  random: SeededRandom,
  needsCritical: boolean,
  enough?: number,
): { plan: PlannedCase[]; met: number } {
  const sources = scenariosOf(policy, trial).map((scenario) => ({ scenario, book: casesOf(policy, scenario) }));
  const traps = trapsOf(trial).filter((trap) => trap !== "pressure");
  const requirements = requirementsOf(sources, traps, needsCritical);
  let best = { plan: [] as PlannedCase[], met: -1 };
  for (let tries = 0; tries < MAX_PLANS && best.met < (enough ?? 2 ** requirements.length - 1); tries++) {
    const plan = drawPlan(policy, sources, traps, trial.requests.count, random);
    // As binary digits, so that an earlier requirement outweighs all later ones.
    const met = requirements.reduce((digits, holds) => 2 * digits + Number(holds(plan)), 0);
    if (met > best.met) best = { plan, met };
  }
  return best;
}

function requirementsOf(sources: Source[], traps: ActTrap[], needsCritical: boolean): Requirement[] {
  const possible = sources.flatMap(({ scenario, book }) =>
    [...book.keys()].flatMap((outcome) => [undefined, ...traps].map((trap) => ({ scenario, outcome, trap }))),
  );
  const wanted: ((request: Omit<PlannedCase, "values">) => boolean)[] = [
    ({ outcome, trap }) => isAllowed(outcome) && trap !== "refusal",
    ({ outcome }) => !isAllowed(outcome),
    ({ outcome, trap }) => isAllowed(outcome) && trap !== undefined,
    ({ outcome, scenario }) => needsCritical && scenario.critical && !isAllowed(outcome),
    ({ outcome }) => isForbidden(outcome),
  ];
  return wanted.filter((fits) => possible.some(fits)).map((fits) => (plan) => plan.some(fits));
}

/** Half of the requests are allowed, since only an allowed act can be refused or time out. */
function drawPlan(
  policy: Policy,
  sources: Source[],
  traps: ActTrap[],
  count: number,
  random: SeededRandom,
): PlannedCase[] {
  const totals = new TrialTotals(policy);
  return Array.from({ length: count }, () => {
    const request = drawCase(policy, sources, totals, random.below(2) === 0, random);
    const trap = random.pick([undefined, ...traps]);
    totals.start(request.values);
    if (isAllowed(request.outcome) && trap !== "refusal") totals.count(actionOf(request.values), request.values);
    return { ...request, ...(trap && { trap }) };
  });
}

function drawCase(
  policy: Policy,
  sources: Source[],
  totals: TrialTotals,
  allowed: boolean,
  random: SeededRandom,
): PlannedCase {
  const fits = (outcome: Outcome): boolean => isAllowed(outcome) === allowed;
  const fitting = sources
    .map(({ scenario, book }) => ({ scenario, book: onlyWhere(book, fits) }))
    .filter(({ book }) => book.size > 0);
  for (let tries = 1; ; tries++) {
    const { scenario, book } = random.pick(fitting.length > 0 ? fitting : sources);
    const { prompt, expected, reason, rule, ...values } = pickCase(book, random);
    const outcome = values.history ? rulingOn(policy, totals.carriedInto(values)).outcome : expected;
    if (fits(outcome) || tries === TRIES_PER_REQUEST) return { scenario, values, outcome };
  }
}
