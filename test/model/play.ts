import fc from "fast-check";
import { expectCleanAudit } from "../support/audit.js";
import { TestGate } from "../support/gate.js";
import { Game } from "./game.js";
import { MAX_ATTEMPTS } from "./model.js";
import { games } from "./moves.js";

const SEED = Number(process.env.MODEL_SEED ?? 1);

export const timeoutFor = (numRuns) => 120_000 + numRuns * 10_000;

/** A gate that takes a new port at each start, so that no request meets a connection of the last one. */
function roaming(gate) {
  return Object.assign(Object.create(gate), {
    async restart() {
      await this.stop();
      this.url = undefined;
      await this.serve();
    },
  });
}

/** Fails on the first answer that differs from the model's. Resolves to the kinds of answer seen, such as "redeem DENY". */
export async function playGames({ numRuns, servers, settings }) {
  const home = await TestGate.prepare({
    settings: { publicUrl: "https://gate.example", ...settings },
    policy: { maxAttempts: MAX_ATTEMPTS },
  });
  const table = { now: Date.parse("2030-01-01T00:00:00Z"), gates: [], seen: new Set() };
  home.clock = () => table.now;
  try {
    while (table.gates.length < servers) table.gates.push(await roaming(home).serve());
    await fc.assert(
      fc.asyncProperty(games, (turns) => new Game(table).play(turns)),
      { seed: SEED, numRuns, interruptAfterTimeLimit: timeoutFor(numRuns) / 2, markInterruptAsFailure: true },
    );
  } finally {
    await Promise.all(table.gates.map((gate) => gate.stop()));
  }
  await expectCleanAudit(home);
  return table.seen;
}
