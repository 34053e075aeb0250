import { expect, it } from "vitest";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { coverageOf, playGame, playGames, timeoutFor } from "./play.js";
import { ALL_CLAUSES } from "./rules/clauses.js";
import { TOURS } from "./tours.js";

/** Of each theme. */
const GAMES = Number(process.env.MODEL_GAMES ?? 6);
const timeout = timeoutFor(GAMES);

/** Games that never get this far would prove little. */
const MUST_SEE = {
  apply: ["done", "refused"],
  respond: ["passed", "failed", "refused"],
  approve: ["done", "refused"],
  requestOffer: ["tier 0", "tier 1", "tier 2", "refused"],
  counterSign: ["done", "refused"],
  revoke: ["done", "refused"],
  status: ["admitted", "expired", "revoked", "suspended"],
  "decide ALLOW": ["allowed", "approved"],
  "decide DENY": ["approvalMismatch", "approvalSpent", "attemptInProgress", "outOfScope", "rule", "suspended"],
  "decide ESCALATE": ["approvalPending", "outcomeUnknown", "rule"],
  "authorize ALLOW": ["allowed", "approved"],
  "authorize DENY": ["approvalSpent", "attemptInProgress", "noAuthority", "outOfScope", "rule", "suspended"],
  "authorize ESCALATE": ["approvalPending", "outcomeUnknown", "rule"],
  "redeem ALLOW": ["allowed", "approved"],
  "redeem DENY": ["attemptInProgress", "grantExpired", "grantUsed", "suspended"],
  review: ["done", "refused"],
  report: ["done", "refused"],
  delegate: ["done", "refused"],
  withdraw: ["done"],
  suspend: ["done"],
  resume: ["done"],
  openSession: ["done"],
  discover: ["done"],
};

it("answers random games of every task as the model does", { timeout }, async () => {
  const coverage = coverageOf([]);
  await playGames(GAMES, coverage);

  const wanted = Object.entries(MUST_SEE).flatMap(([task, answers]) => answers.map((answer) => `${task} ${answer}`));
  expect(wanted.filter((answer) => !coverage.answers.has(answer))).toEqual([]);
});

describePostgres("two gates on one PostgreSQL", () => {
  it("answer between them as one gate would", { timeout }, async () => {
    const options = { servers: 2, database: newPostgresDatabase };
    const coverage = coverageOf(ALL_CLAUSES);
    for (const tour of Object.values(TOURS)) await playGame(tour, coverage, options);
    await playGames(Math.ceil(GAMES / 3), coverage, options);

    expect([...coverage.unreached]).toEqual([]);
  });
});
