import { expect, it } from "vitest";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { playGames, timeoutFor } from "./play.js";

const GAMES = Number(process.env.MODEL_GAMES ?? 30);
const timeout = timeoutFor(GAMES);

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
