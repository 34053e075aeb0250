import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "vitest";
import { afterFile } from "./cleanup.js";

/** Serves on loopback the app that `build(url)` makes, and resolves to its URL. */
export async function serveApp(build) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterFile(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  server.on("request", build(url));
  return url;
}

export const postJson = (body, more) => ({
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify(body),
  ...more,
});

/** A response's JSON, with its status and the decision that let it through. */
export async function answerOf(responding) {
  const response = await responding;
  const body = await response.json().catch(() => ({}));
  return { ...body, status: response.status, attempt: response.headers.get("admission-decision") };
}

/** Waits until the ledger holds exactly these reports on a decision, as `{stage: result}`. */
export function expectReports(gate, decisionId, expected) {
  const reports = async () => {
    const rows = await gate.db.selectFrom("reports").selectAll().where("decision_id", "=", decisionId).execute();
    return Object.fromEntries(rows.map(({ stage, result }) => [stage, result]));
  };
  return expect.poll(reports, { timeout: 15_000 }).toEqual(expected);
}

/** The id of the decision behind the agent's newest redeemed grant. */
export async function lastAttempt(gate, agent) {
  const { id } = await gate.db
    .selectFrom("decisions")
    .select("id")
    .where("agent", "=", agent)
    .where("redeemer", "is not", null)
    .orderBy("position", "desc")
    .executeTakeFirstOrThrow();
  return id;
}

export async function review(gate, decisionId, decision = "approve") {
  const row = await gate.db.selectFrom("decisions").selectAll().where("id", "=", decisionId).executeTakeFirstOrThrow();
  return gate.supervisor.review({ decisionId, actionDigest: row.action_digest }, decision);
}
