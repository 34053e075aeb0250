import { join } from "node:path";
import { expect, it } from "vitest";
import { watchLedger } from "../../src/client/monitor.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { cli } from "../support/cli.js";
import { onPostgres } from "../support/database.js";
import { refused, TestGate } from "../support/gate.js";
import { changeKey, copyHome, offlineKey, rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";

it("has clients follow from the first DID, from a later one, and from none", async () => {
  const gate = await TestGate.start({ settings: { statusAccess: "relyingParties" } });
  const [{ agent, credentialId }, { relyingParty: running, supervisor }] = [await gate.admit(), gate];
  const { evidenceDigest } = await supervisor.suspend({ policy: "treasury" }, "A pause.");
  await supervisor.overview();
  const { did: second } = await rotate(gate);
  await rotate(gate);

  const named = (did) => new RelyingPartyClient({ ...gate.connect(gate.relyingPartySigner), gate: did });
  for (const client of [running, named(gate.did), named(second), named(undefined)]) {
    expect((await client.status({ agent })).standing).toBe("suspended");
    expect((await client.evidence(credentialId)).status.credentialId).toBe(credentialId);
  }
  expect((await named(gate.did).entry(evidenceDigest)).kind).toBe("authoritySuspended");
  expect(await named(undefined).connection.gateDid()).toBe(gate.did);
  expect((await supervisor.overview()).supervisor.did).toBe(supervisor.did);
  await refused(named(agent).status({ agent }), "replyUntrusted");
});

it.skipIf(onPostgres)("has whoever saw a succession refuse the old key's statuses and entries", async () => {
  const gate = await TestGate.start();
  const [admitted, file] = [await gate.admit(), join(scratch(), "keys.json")];
  const serveOld = await copyHome(gate);
  const { did } = await rotate(gate);
  const { relyingParty, url } = gate;
  await relyingParty.status(admitted);
  const status = (...flags) => cli(["status", admitted.agent, "--url", url, ...flags]);
  expect(await status("--gate", gate.did, "--key-history", file)).toMatchObject({ status: 0 });
  const seen = await watchLedger({ url });

  await serveOld();
  const { evidenceDigest } = await admitted.client.decide({ operation: "invoice.read" });
  await expect(relyingParty.status(admitted)).rejects.toThrow("retired");
  await expect(relyingParty.entry(evidenceDigest)).rejects.toThrow("retired");
  expect(await status("--gate", gate.did)).toMatchObject({ status: 0 });
  expect((await status("--gate", gate.did, "--key-history", file)).stderr).toContain("retired");
  expect(await status("--gate", did)).toMatchObject({ status: 1 });
  expect(await watchLedger({ url, last: seen.checkpoint, keyHistory: seen.keyHistory })).toMatchObject({
    state: "untrusted",
    problem: expect.stringContaining("retired"),
  });
});

it.skipIf(onPostgres)(
  "has whoever saw a commitment refuse a successor that the current key alone appointed",
  async () => {
    const gate = await TestGate.start();
    const { agent } = await gate.admit();
    const serveOld = await copyHome(gate);
    const { keyHistory } = await changeKey(gate, "commit", (await offlineKey()).did);
    const seen = await watchLedger({ url: gate.url });
    const client = new RelyingPartyClient({ ...gate.connect(), keyHistory });

    await serveOld();
    await rotate(gate);
    await expect(client.status({ agent })).rejects.toThrow("departs");
    expect(await watchLedger({ url: gate.url, last: seen.checkpoint, keyHistory: seen.keyHistory })).toMatchObject({
      state: "untrusted",
      problem: expect.stringContaining("departs"),
    });
  },
);

it.skipIf(onPostgres)("has the monitor follow, and report what the old key signed past its term", async () => {
  const gate = await TestGate.start();
  const look = (last) => watchLedger({ url: gate.url, last: last?.checkpoint });
  const [serveOld, before] = [await copyHome(gate), await look()];
  await gate.answered();
  const beyond = await look(before);

  await serveOld();
  await rotate(gate);
  const after = await look(before);
  expect([after, await look(after)]).toMatchObject([{ state: "grown", gate: gate.did }, { state: "unchanged" }]);
  expect(await look(beyond)).toMatchObject({ state: "forked", problem: expect.stringContaining("retired after") });
});

it.skipIf(onPostgres)("has the monitor command remember a commitment and a succession between runs", async () => {
  const gate = await TestGate.start();
  const [state, next] = [join(scratch(), "checkpoint.txt"), await offlineKey()];
  const look = () => cli(["monitor", "--once", "--url", gate.url, "--gate", gate.inner.keys.first, "--state", state]);
  await changeKey(gate, "commit", next.did);
  const serveOld = await copyHome(gate);
  expect(await look()).toMatchObject({ status: 0 });
  await rotate(gate, "--to", next.file);
  expect(await look()).toMatchObject({ status: 0, stdout: expect.stringContaining(`replaced by ${next.did}`) });
  expect(await look()).toMatchObject({ status: 0, stdout: expect.not.stringContaining("replaced") });

  await serveOld();
  await gate.answered();
  expect(await look()).toMatchObject({ status: 1, stdout: expect.stringContaining("retired key") });
});
