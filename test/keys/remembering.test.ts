import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { extendKeyHistory, saveKeyHistory } from "../../src/cli/key-history-file.js";
import { connectOptions } from "../../src/cli/remote.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { cli } from "../support/cli.js";
import { onPostgres } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { copyHome, extended, gateKeyOf, rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";

const fileNamed = (name) => join(scratch(), name);
const contentsOf = (file) => JSON.parse(readFileSync(file, "utf8"));
const optionsFor = ({ url, did, relyingPartyKey }, keyHistory) =>
  connectOptions({ url, gate: did, key: relyingPartyKey, keyHistory });

it("refuses a successor that the file has come to rule out, and leaves the file as it is", async () => {
  const gate = await TestGate.start();
  const [admitted, file, key] = [await gate.admit(), fileNamed("keys.json"), await gateKeyOf(gate)];
  const running = new RelyingPartyClient(await optionsFor(gate, file));
  await running.status(admitted);
  const committed = await extended([], key, key, { next: signerFromSeed().did });
  await saveKeyHistory(file, committed);

  await rotate(gate);
  for (const _ of [1, 2]) await expect(running.status(admitted)).rejects.toThrow("departs");
  expect(contentsOf(file)).toEqual(committed);
});

it("never shortens the file, nor accepts a key that it retires", async () => {
  const [first, second, third] = Array.from({ length: 3 }, () => signerFromSeed());
  const [file, once] = [fileNamed("keys.json"), await extended([], first, second)];
  const twice = await extended(once, second, third);
  for (const changes of [once, twice]) await extendKeyHistory(file, changes);
  await expect(extendKeyHistory(file, once)).rejects.toThrow(`has retired ${second.did}`);
  const madeUp = await extended(await extended([], signerFromSeed(), first), first, third);
  await expect(extendKeyHistory(file, madeUp)).rejects.toThrow("departs");
  expect(contentsOf(file)).toEqual(twice);
});

it("gives a bundle's verdict though the history cannot be kept", async () => {
  const gate = await TestGate.start();
  const [{ credentialId }, bundle] = [await gate.admit(), fileNamed("bundle.json")];
  await rotate(gate);
  writeFileSync(bundle, JSON.stringify(await gate.relyingParty.evidence(credentialId)));
  expect(await cli(["verify", bundle, "--gate", gate.did, "--key-history", join(bundle, "keys.json")])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("could not be kept"),
  });
});

it.skipIf(onPostgres)(
  "has a command's later connections, and every auditor with the file, refuse a retired key",
  async () => {
    const gate = await TestGate.start();
    const [admitted, file] = [await gate.admit(), fileNamed("keys.json")];
    const serveOld = await copyHome(gate);
    await rotate(gate);
    await cli(["key", "history", file, "--home", gate.home]);
    const options = await optionsFor(gate);
    await new RelyingPartyClient(options).status(admitted);
    const statuses = async (env) => {
      const exported = fileNamed("export");
      await cli(["ledger", "export", exported, "--home", gate.home]);
      const commands = [
        ["audit", "--home", gate.home],
        ["ledger", "verify", exported],
        ["monitor", "--once", "--url", gate.url, "--state", fileNamed("checkpoint.txt")],
      ];
      return Promise.all(commands.map(async (args) => (await cli([...args, "--gate", gate.did], { env })).status));
    };
    expect(await statuses({ ADMISSION_GATE_KEY_HISTORY: file })).toEqual([0, 0, 0]);

    await serveOld();
    await expect(new RelyingPartyClient(options).status(admitted)).rejects.toThrow("retired");
    expect(await statuses({})).toEqual([0, 0, 0]);
    expect(await statuses({ ADMISSION_GATE_KEY_HISTORY: file })).toEqual([1, 1, 1]);
  },
);
