import fc from "fast-check";
import { CHANGES, DAY, HOUR, MINUTE } from "./rules/terms.js";
import { TOURS } from "./tours.js";

export const AGENTS = 3;

/** `proceed` is whichever step the agent's ceremony needs next, and `replay` sends an earlier document again. */
const EVERY_TASK = {
  ...{ proceed: 8, replay: 3, apply: 1, respond: 1, approve: 1, requestOffer: 1, counterSign: 1, revoke: 1, status: 1 },
  ...{ decide: 8, decideApproved: 3, review: 3, redeem: 4, report: 2, delegate: 3, withdraw: 1, suspend: 1, resume: 4 },
  ...{ openSession: 1, discover: 1 },
};

/**
 * Turns drawn evenly seldom get far into any one subject, so each game dwells on one. `tasks` replace the weights above,
 * `who` are the agents that play, and `changes` are what a new version may alter.
 */
export const THEMES = {
  everything: { tasks: {}, who: [0, 1, 2], pauses: [30_000, MINUTE, 5 * MINUTE, 31 * MINUTE, DAY, 7 * DAY, 30 * DAY] },
  admission: {
    tasks: { proceed: 150, apply: 4, approve: 4, requestOffer: 4, counterSign: 4, revoke: 6, status: 12 },
    who: [0, 1, 2],
    pauses: [30 * MINUTE, DAY, DAY, DAY, 6 * DAY, 7 * DAY, 30 * DAY],
    pauseWeight: 8,
  },
  standing: {
    tasks: { decide: 50, delegate: 12, suspend: 8, resume: 14, status: 5 },
    who: [0, 0, 1],
    pauses: [30_000, 5 * MINUTE],
    changes: ["movedScopes"],
  },
  totals: {
    tasks: { decideRoutine: 120, redeem: 60, report: 40, delegate: 10 },
    who: [0],
    pauses: [30_000, MINUTE, MINUTE, MINUTE, 30 * MINUTE, HOUR],
    changes: ["sharedTotal"],
  },
  approvals: {
    tasks: { decideLarge: 50, review: 70, decideApproved: 60, redeem: 25, report: 15, delegate: 15, withdraw: 6 },
    who: [0],
    pauses: [30_000, MINUTE, MINUTE, 30 * MINUTE, HOUR, 4 * HOUR],
    changes: ["extraRule"],
  },
  holds: {
    tasks: { decideRoutine: 70, redeem: 70, report: 50, review: 40, decideApproved: 40, delegate: 10 },
    who: [0],
    pauses: [30_000, 30_000, MINUTE, 5 * MINUTE, HOUR],
  },
};

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([value, weight]) => ({ weight, arbitrary: fc.constant(value) })));
const die = fc.nat(60_059);
const wishes = (...list) => ({ wishes: list });

/** The turns of one game: some of its theme's tour, then random ones. The wishes of one turn are sent at once. */
export function gamesOf(theme) {
  const { tasks, who, pauses, pauseWeight = 3, changes = CHANGES } = THEMES[theme];
  const tour = TOURS[theme] ?? [];
  const task = weighted({ ...EVERY_TASK, ...tasks });
  const byImpostor = die.map((n) => n % 30 === 29);
  const wish = fc.record({ task, who: fc.constantFrom(...who), a: die, b: die, byImpostor });
  const three = fc
    .tuple(wish, task, task)
    .map(([one, ...more]) => wishes(one, ...more.map((task) => ({ ...one, task }))));
  const turn = fc.oneof(
    { weight: 48, arbitrary: wish.map(wishes) },
    { weight: 10, arbitrary: wish.map((one) => wishes(one, one)) },
    { weight: 12, arbitrary: three },
    { weight: 2 * pauseWeight, arbitrary: fc.record({ pause: fc.constantFrom(...pauses) }) },
    { weight: 3, arbitrary: fc.record({ publish: fc.constantFrom(...changes) }) },
    { weight: 1, arbitrary: die.map((n) => (n % 2 === 0 ? { restart: true } : wishes())) },
  );
  const game = fc.tuple(fc.nat(tour.length), fc.array(turn, { maxLength: 160, size: "max" }));
  return fc.noBias(game).map(([toured, turns]) => [...tour.slice(0, toured), ...turns]);
}
