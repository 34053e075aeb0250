import fc from "fast-check";
import { expect, it } from "vitest";
import { expectCleanAudit } from "../support/audit.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { Game } from "./game.js";
import { MAX_ATTEMPTS } from "./model.js";
import { games } from "./moves.js";

const GAMES = Number(process.env.MODEL_GAMES ?? 30);
const SEED = Number(process.env.MODEL_SEED ?? 1);
const timeout = 120_000 + GAMES * 10_000;

/** Games that never get this far would prove little. */
const MUST_SEE = {
  apply: ["done"],
  respond: ["passed", "refused"],
  approve: ["done", "refused"],
  requestOffer: ["tier 2", "refused"],
  counterSign: ["done", "refused"],
  revoke: ["done", "refused"],
  status: ["admitted", "revoked"],
  decide: ["ALLOW", "DENY", "ESCALATE", "pending"],
  review: ["done", "refused"],
  redeem: ["ALLOW", "DENY"],
  report: ["done", "refused"],
  delegate: ["done", "refused"],
  withdraw: ["done"],
  openSession: ["done"],
  discover: ["done"],
};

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

async function playGames({ numRuns, servers, settings }) {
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
      { seed: SEED, numRuns, interruptAfterTimeLimit: timeout / 2, markInterruptAsFailure: true },
    );
  } finally {
    await Promise.all(table.gates.map((gate) => gate.stop()));
  }
  await expectCleanAudit(home);
  return table.seen;
}

it("answers random games of every task as the model does", { timeout }, async () => {
  const seen = await playGames({ numRuns: GAMES, servers: 1 });

  const wanted = Object.entries(MUST_SEE).flatMap(([task, answers]) => answers.map((answer) => `${task} ${answer}`));
  expect(wanted.filter((answer) => !seen.has(answer))).toEqual([]);
});

describePostgres("two gates on one PostgreSQL", () => {
  it("answer between them as one gate would", { timeout }, async () => {
    const settings = { database: await newPostgresDatabase() };
    const seen = await playGames({ numRuns: Math.ceil(GAMES / 3), servers: 2, settings });

    expect([...seen]).toEqual(expect.arrayContaining(["revoke done", "redeem ALLOW", "redeem DENY"]));
  });
});
