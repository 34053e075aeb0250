import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readKeyFile } from "../../src/crypto/key-file.js";
import { verify } from "../../src/evidence/verify.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";

const HOMES = new URL("../fixtures/homes/", import.meta.url);
const versions = readdirSync(HOMES, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

it.each(versions)("opens the home that version %s made, and carries on from it", async (version) => {
  const gate = new TestGate();
  onTestFinished(() => gate.stop());
  cpSync(new URL(version, HOMES), gate.home, { recursive: true });
  const saved = (name) => join(gate.home, "saved", name);
  const key = (name) => readKeyFile(join(gate.home, "keys", `${name}.json`));
  const was = JSON.parse(readFileSync(saved("facts.json"), "utf8"));
  gate.advance(was.now - Date.now());
  Object.assign(gate, { supervisorSigner: await key("supervisor"), relyingPartySigner: await key("relying-party") });
  await gate.serve();
  const [admitted, waiting] = [gate.newAgent(await key("admitted")), gate.newAgent(await key("waiting"))];

  expect(gate.did).toBe(was.gate);
  expect((await gate.relyingParty.status({ agent: was.revoked })).standing).toBe("revoked");
  for (const bundle of [
    readFileSync(saved("bundle.json"), "utf8"),
    await gate.relyingParty.evidence(was.credentialId),
  ]) {
    expect((await verify(bundle, { gate: gate.did, now: gate.clock() })).outcome).toBe("admitted");
  }
  expect((await admitted.decide(was.unsettled)).reason).toBe("outcomeUnknown");
  expect((await gate.post(was.duplicate.request)).reply).toEqual(was.duplicate.reply);

  await gate.supervisor.approve({ agent: waiting.did, applicationId: was.waiting });
  const { credential } = await waiting.collect(was.waiting);
  expect(Number(credential.credentialStatus.statusListIndex)).toBe(was.nextStatusIndex);

  await gate.stop();
  expect(await cli(["replay", was.waiting, "--home", gate.home])).toMatchObject({ status: 0 });
  expect(await cli(["audit", "--home", gate.home, "--since", saved("checkpoint.txt")])).toMatchObject({ status: 0 });
});
