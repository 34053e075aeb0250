import { expect, it } from "vitest";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { Load } from "./load.js";
import { publicUrl, serve } from "./processes.js";

const KILLS = Number(process.env.FAULT_KILLS ?? 3);
const timeout = 120_000 + KILLS * 20_000;

async function killUnderLoad(settings) {
  const gate = await TestGate.prepare({ settings: { publicUrl, ...settings } });
  const load = new Load(gate, await serve(gate));
  for (let kill = 0; kill < KILLS; kill++) {
    await load.progress(10);
    await load.saveCheckpoint();
    // Strides of uneven length, so that the kills meet every step of a career.
    await load.progress(1 + ((kill * 37) % 101));
    expect(await load.servers[0].signal("SIGKILL")).toBe("SIGKILL");
    load.servers = [await serve(gate)];
  }
  await load.expectNothingLost();
  return `${load.acknowledged.length} requests acknowledged`;
}

it(`loses nothing to ${KILLS} kills under load on SQLite`, { timeout }, async ({ annotate }) => {
  await annotate(await killUnderLoad());
});

describePostgres("on PostgreSQL", () => {
  it(`loses nothing to ${KILLS} kills under load`, { timeout }, async ({ annotate }) => {
    await annotate(await killUnderLoad({ database: await newPostgresDatabase() }));
  });
});
