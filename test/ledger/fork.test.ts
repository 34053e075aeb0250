import { expect, it } from "vitest";
import { gist, read } from "../support/actions.js";
import { TestGate } from "../support/gate.js";
import { appendFiller, ledgerOn } from "../support/store.js";

it("allows nothing on a fork of the same size, although its own key signed both", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const head = () => gate.db.selectFrom("head").selectAll().executeTakeFirstOrThrow();
  const backup = await head();
  await admitted.client.decide(read(admitted));
  const seen = await head();

  // A backup is restored under the running gate, and another server with the same key extends it.
  await gate.db.deleteFrom("entries").where("position", ">=", backup.size).execute();
  await gate.db.deleteFrom("decisions").execute();
  await gate.db.updateTable("head").set(backup).execute();
  await appendFiller(ledgerOn(gate.inner.store, gate.inner.signer));
  const fork = await head();
  expect(fork).toMatchObject({ size: seen.size, fault: null });

  expect(await gist(admitted.client.decide(read(admitted)))).toBe("DENY evaluationIncomplete");
  expect(await head()).toMatchObject({
    checkpoint: fork.checkpoint,
    fault: expect.stringContaining("no longer extends"),
  });
});
