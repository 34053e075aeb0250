import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { TestGate } from "../support/gate.js";
import { admit } from "./career.js";
import { Load } from "./load.js";
import { post, publicUrl, serve } from "./processes.js";

const DISK_MIB = 32;

/** A small disk of the test's own. Mounting one takes root. */
function smallDisk(folder) {
  if (spawnSync("mount", ["-t", "tmpfs", "-o", `size=${DISK_MIB}m`, "tmpfs", folder]).status !== 0) return undefined;
  onTestFinished(() => execFileSync("umount", ["--lazy", folder]));
  const ballast = join(folder, "ballast");
  return {
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(DISK_MIB << 20))).toThrow("ENOSPC"),
    free: () => rmSync(ballast),
    hasReserve: true,
  };
}

/** A limit on the size of a process's files fails its writes too, and takes no privilege. */
function fileSizeLimit() {
  if (spawnSync("prlimit", ["--version"]).status !== 0) return undefined;
  const limit = ({ pid }, bytes) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`]);
  return { fill: (server) => limit(server, 0), free: (server) => limit(server, "unlimited") };
}

it("refuses to act while its disk is full, but revokes, and goes on when there is room", { timeout: 180_000 }, async ({
  skip,
}) => {
  const gate = await TestGate.prepare({ settings: { publicUrl } });
  const folder = join(gate.home, "ledger");
  mkdirSync(folder);
  const disk = smallDisk(folder) ?? fileSizeLimit() ?? skip("neither a tmpfs nor prlimit can be had");
  const server = await serve(gate);
  const load = new Load(gate, server);
  const { signer, agent } = await admit(gate, load.send);
  const other = await admit(gate, load.send);
  await load.saveCheckpoint();

  disk.fill(server);
  await load.until(() => load.setbacks.length >= 32);
  const status = await post(server, await gate.document(signer, "status", { agent }));
  expect(status.payload).toMatchObject({ agent, revoked: false });
  expect(server.log).toMatch(/disk is full|disk I\/O error/);
  if (disk.hasReserve) {
    const revocation = { agent: other.agent, credentialId: other.credentialId, reason: "Stop." };
    expect(await load.send(gate.supervisorSigner, "revoke", revocation)).toMatchObject({ revoked: true });
  }

  disk.free(server);
  await load.progress(50);
  await load.expectNothingLost();
  expect(new Set(load.setbacks)).toEqual(new Set([503]));
});
