import fc from "fast-check";
import { expectCleanAudit } from "../support/audit.js";
import { Game } from "./game.js";
import { Table } from "./table.js";
import { gamesOf, THEMES } from "./turns.js";

const SEED = Number(process.env.MODEL_SEED ?? 1);
const FIRST_VERSION = { number: 1, movedScopes: false, sharedTotal: false, extraRule: false };

/** Long enough for a failed game to be shortened. */
const timeFor = (games) => 60_000 + games * 20_000;
export const timeoutFor = (games) => Object.keys(THEMES).length * timeFor(games);

/** Games add the kinds of answer that they see, such as "redeem DENY grantUsed", and remove the clauses that they reach. */
export const coverageOf = (clauses) => ({ answers: new Set(), unreached: new Set(clauses) });

/** Fails on the first answer that differs from the model's, or if the ledger that is left fails its audit. */
export async function playGame(turns, coverage, options) {
  const table = await Table.open(FIRST_VERSION, options);
  try {
    await new Game(table, FIRST_VERSION, coverage).play(turns);
  } finally {
    await table.close();
  }
  await expectCleanAudit(table.home);
}

/** Plays so many random games of each theme. */
export async function playGames(games, coverage, { themes = Object.keys(THEMES), ...options } = {}) {
  for (const [i, theme] of themes.entries()) {
    await fc.assert(
      fc.asyncProperty(gamesOf(theme), (turns) => playGame(turns, coverage, options)),
      { seed: SEED * 100 + i, numRuns: games, interruptAfterTimeLimit: timeFor(games), markInterruptAsFailure: true },
    );
  }
}
