import { expect, it } from "vitest";
import { auditLedger } from "../../src/ledger/audit.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { busyDay } from "../support/history.js";

it("finds an untouched ledger sound", async () => {
  const gate = await TestGate.start();
  await busyDay(gate);
  expect(await auditLedger(gate.inner.ledger.sql, { gate: gate.did })).toEqual({
    sound: true,
    size: await gate.size(),
  });
  expect(await cli(["audit", "--home", gate.home])).toMatchObject({ status: 0, stderr: "" });
});
