import { expect, it } from "vitest";
import { coverageOf, playGame, playGames, timeoutFor } from "./play.js";
import { CLAUSES } from "./rules/clauses.js";
import { TOURS } from "./tours.js";

it.each(Object.keys(CLAUSES))("keeps every promise about %s, as the model does", async (subject) => {
  const coverage = coverageOf(CLAUSES[subject]);
  await playGame(TOURS[subject], coverage);

  expect([...coverage.unreached]).toEqual([]);
});

it("answers two random games as the model does", { timeout: timeoutFor(1) }, async () => {
  const coverage = coverageOf([]);
  await playGames(2, coverage, { themes: ["everything"] });

  expect([...coverage.answers]).toEqual(expect.arrayContaining(["decide ALLOW allowed", "delegate done"]));
});
