import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { verifyProof } from "../../src/crypto/proof.js";
import { MINUTE, SECOND } from "../../src/crypto/time.js";
import { BIN } from "../support/cli.js";
import { refused, TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";

const MIRROR_FAILED = "agent-admission/revoke:mirrorFailed";
const [FIRST, SECOND_ANCHOR] = ["com.example.first", "com.example.second"];

const up = ({ event }) => ({ ref: `ref-${event}` });
const down = () => undefined;
const eventsAt = ({ received }) => received.map(({ event }) => event);

async function prepare(answer) {
  const [healthy, flaky] = [await standIn(up), await standIn(answer)];
  const anchors = [
    { namespace: FIRST, url: healthy.url },
    { namespace: SECOND_ANCHOR, url: flaky.url },
  ];
  const gate = await TestGate.prepare({ settings: { anchors } });
  onTestFinished(() => gate.stop());
  return { gate, healthy, flaky };
}

async function admittedWith(answer) {
  const prepared = await prepare(answer);
  const admitted = await (await prepared.gate.serve()).admit();
  await prepared.gate.inner.relay.idle();
  return { ...prepared, admitted };
}

describe("an anchor", () => {
  it("gets signed marks that hold no reason and no agent, and shows in status", async () => {
    const { gate, healthy, admitted } = await admittedWith(up);
    const { credentialId } = admitted;
    const refs = (event) => [FIRST, SECOND_ANCHOR].map((namespace) => ({ namespace, ref: `ref-${event}` }));
    expect((await gate.relyingParty.status({ credentialId })).anchors).toEqual(refs("issued"));
    expect((await gate.supervisor.revoke(admitted, "It leaked the payroll.")).mirroredAnchors).toEqual(refs("revoked"));

    expect(healthy.received).toEqual(
      ["issued", "revoked"].map((event) => ({ event, credentialId, tier: 2, proof: expect.any(Object) })),
    );
    for (const mark of healthy.received) {
      const expected = { signer: gate.did, now: gate.clock() };
      expect(await verifyProof(mark, mark.proof, expected, gate.inner.verifier)).toEqual({ state: "valid" });
    }
  });

  it("hears of a replaced credential as revoked", async () => {
    const { gate, healthy, admitted } = await admittedWith(up);
    await gate.admit({ agent: admitted.client });
    const mark = expect.objectContaining({ event: "revoked", credentialId: admitted.credentialId });
    await vi.waitFor(() => expect(healthy.received).toContainEqual(mark), 10_000);
  });

  it.each([{}, { ref: 7 }, { ref: "x".repeat(257) }, { ref: "\u001b[2J" }])(
    "has not converged by answering %j",
    async (answer) => {
      const { gate, admitted } = await admittedWith(() => answer);
      expect((await gate.relyingParty.status(admitted)).anchors).toEqual([{ namespace: FIRST, ref: "ref-issued" }]);
    },
  );
});

describe("an anchor that is down", () => {
  it("is tried after pauses that double, up to ten minutes", async () => {
    const { gate, flaky } = await prepare(down);
    let now = Date.now();
    gate.clock = () => now;
    await (await gate.serve()).admit();
    const { relay } = gate.inner;
    const settle = () => relay.deliverDue().then(() => relay.idle());
    await settle();

    flaky.answer = vi.fn(down);
    for (const [tries, seconds] of [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600].entries()) {
      now += seconds * SECOND - 1;
      await settle();
      expect(flaky.answer).toHaveBeenCalledTimes(tries);
      now += 1;
      await settle();
      await vi.waitFor(() => expect(flaky.answer).toHaveBeenCalledTimes(tries + 1));
    }
  });

  it("never undoes a revocation, and the same document completes it later", async () => {
    const { gate, healthy, flaky, admitted } = await admittedWith(up);
    const { agent, credentialId } = admitted;
    const document = await gate.document(gate.supervisorSigner, "revoke", {
      agent,
      credentialId,
      reason: "It strayed.",
    });
    flaky.answer = down;
    expect((await gate.post(document)).reply.payload).toMatchObject({
      code: MIRROR_FAILED,
      retryable: true,
      details: { mirroredAnchors: [{ namespace: FIRST, ref: "ref-revoked" }] },
    });
    expect((await gate.relyingParty.status({ credentialId })).standing).toBe("revoked");
    const size = await gate.size();
    expect((await gate.post(document)).code).toBe(MIRROR_FAILED);

    flaky.answer = up;
    expect((await gate.post(document)).reply.payload.mirroredAnchors).toHaveLength(2);
    expect([eventsAt(healthy), eventsAt(flaky)]).toEqual(Array(2).fill(["issued", "revoked"]));
    expect(await gate.size()).toBe(size);
  });

  it("hears revoked only after it has acknowledged issued", async () => {
    const { gate, flaky, admitted } = await admittedWith((mark) => (mark.event === "issued" ? down() : up(mark)));
    await refused(gate.supervisor.revoke(admitted, "It strayed."), MIRROR_FAILED);
    expect(eventsAt(flaky)).toEqual([]);
    flaky.answer = up;
    gate.advance(10 * MINUTE);
    await vi.waitFor(() => expect(eventsAt(flaky)).toEqual(["issued", "revoked"]), 10_000);
  });

  it("gets its marks after the gate is killed in the middle of sending one", async () => {
    const { gate, flaky } = await prepare(up);
    const admitted = await (await gate.serve()).admit();
    await gate.stop();
    const { port } = new URL(gate.url);
    const child = spawn(process.execPath, [BIN, "serve", "--home", gate.home, "--port", port], { stdio: "ignore" });
    const exited = once(child, "exit");
    onTestFinished(() => child.kill("SIGKILL"));
    await vi.waitFor(() => fetch(`${gate.url}/healthz`), 30_000);

    flaky.answer = async () => {
      child.kill("SIGKILL");
      await exited;
    };
    await refused(gate.supervisor.revoke(admitted, "It strayed."), "gateUnreachable");
    expect(eventsAt(flaky)).toEqual(["issued"]);
    flaky.answer = up;
    await gate.serve();
    await vi.waitFor(() => expect(eventsAt(flaky)).toEqual(["issued", "revoked"]), 10_000);
    expect((await gate.relyingParty.status(admitted)).standing).toBe("revoked");
  });
});
