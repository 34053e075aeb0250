import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/crypto/time.js";
import { pruneOldReplies } from "../../src/server/background-jobs.js";
import { TestGate } from "../support/gate.js";

test("a duplicate record is pruned an hour after its document expires, and no sooner", async () => {
  const gate = await TestGate.start();
  const keptAfter = async (wait) => {
    gate.advance(wait);
    await pruneOldReplies(gate.inner);
    return (await gate.db.selectFrom("replies").select("id").execute()).length;
  };
  await gate.apply();
  expect(await keptAfter(HOUR)).toBe(1);
  await gate.apply();
  expect(await keptAfter(7 * MINUTE)).toBe(1);
  expect(await keptAfter(HOUR)).toBe(0);
});
