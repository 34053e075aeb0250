import { expect, it, onTestFinished } from "vitest";
import { TestGate } from "../support/gate.js";
import { Load } from "./load.js";
import { BINARIES, newCluster } from "./postgres-programs.js";
import { publicUrl, serve } from "./processes.js";

it("rides out a restart and a crash of PostgreSQL under load", { timeout: 240_000 }, async ({ skip }) => {
  skip(!BINARIES && !process.env.CI, "PostgreSQL is not installed");
  const postgres = await newCluster();
  await postgres.start();
  onTestFinished(() => Promise.allSettled([postgres.stop("immediate")]));
  const database = `postgres://postgres@127.0.0.1:${postgres.port}/postgres`;
  const gate = await TestGate.prepare({ settings: { publicUrl, database } });
  const server = await serve(gate);
  const load = new Load(gate, server);
  const readiness = async () => (await fetch(`${server.url}/readyz`)).status;

  // `immediate` skips the checkpoint, so the next start recovers as it would from a crash.
  for (const mode of ["fast", "immediate"]) {
    await load.progress(60);
    await load.saveCheckpoint();
    const setbacks = load.setbacks.length;
    await postgres.stop(mode);
    await load.until(() => load.setbacks.length > setbacks + 16);
    expect(await readiness()).toBe(503);
    await postgres.start();
  }

  await load.expectNothingLost();
  expect(await readiness()).toBe(200);
  expect(new Set(load.setbacks)).toEqual(new Set([503]));
});
