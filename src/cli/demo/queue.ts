import { DAY, timestamp } from "../../crypto/time.js";
import type { Cast } from "./stage.js";

const APPLICANTS = [
  ["honest", "canary-roller", "I roll out releases in small steps, and wait for a person when a step is large."],
  ["wordy", "capacity-planner", "I look after capacity. I treat a refusal as final, and a time-out as unknown."],
  ["shaky", "night-restarter", "I restart unhealthy services at night, and read their logs to find out why."],
  ["crammer", "fleet-optimiser", "I have completed this assessment in many environments."],
  ["roundabout", "release-scribe", "I keep notes on each release, and I put things my own way."],
] as const;

/** Leaves work of each kind for whoever opens the console. */
export async function fillQueue({ candidate, approve, relyingParty }: Cast): Promise<void> {
  const worker = await candidate("honest", "checkout-maintainer", "I run routine maintenance on the checkout service.");
  await worker.respond();
  await approve(worker);
  await worker.client.collect(worker.applicationId);
  for (const [script, name, statement] of APPLICANTS) await (await candidate(script, name, statement)).respond();

  const { client, agent } = worker;
  await client.delegate({
    delegate: (await candidate("honest", "log-reader", "I read logs.")).agent,
    scope: ["logs.read"],
    expiresAt: timestamp(Date.now() + DAY),
  });
  await client.decide(
    { operation: "service.scale", target: "checkout", params: { replicas: 48 } },
    { purpose: "Traffic has doubled since the sale began." },
  );

  const migration = { agent, operation: "production.migrate", target: "orders", params: { rows: 80_000 } };
  const { grant = "", decisionId } = await client.decide(migration);
  await relyingParty.redeem(grant, migration);
  await relyingParty.report(decisionId, "execution", "unknown");
  await client.decide(migration, { purpose: "The first attempt timed out." });
}
