import { expect, it } from "vitest";
import { playGames, timeoutFor } from "./play.js";

const GAMES = 5;

it("answers a few random games as the model does", { timeout: timeoutFor(GAMES) }, async () => {
  const seen = await playGames({ numRuns: GAMES, servers: 1 });

  expect([...seen]).toEqual(expect.arrayContaining(["counterSign done", "decide ALLOW", "decide DENY"]));
});
