import { expect, it } from "vitest";
import { parseJson } from "../../src/crypto/json.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { CONSEQUENTIAL, checkFreshness } from "../../src/protocol/freshness.js";
import { Once } from "../../src/server/once.js";
import { applyPayload, TestGate } from "../support/gate.js";
import { describeShared, sharedJson } from "../support/shared.js";

it("gives twenty copies at once, and one more after a restart, one effect and one reply", async () => {
  const gate = await TestGate.start();
  const [signer, size] = [signerFromSeed(), await gate.size()];
  const document = await gate.document(signer, "apply", applyPayload(signer));
  const replies = await Promise.all(Array.from({ length: 20 }, () => gate.post(document)));
  await gate.restart();
  replies.push(await gate.post(JSON.stringify(document, null, 2)));

  expect(new Set(replies.map(({ status, text }) => `${status} ${text}`))).toEqual(new Set([`200 ${replies[0].text}`]));
  expect(await gate.size()).toBe(size + 1);
});

it("lets only one of two documents with one id through", async () => {
  const gate = await TestGate.start();
  const documents = [signerFromSeed(), signerFromSeed()].map((signer) =>
    gate.document(signer, "apply", applyPayload(signer), { id: "same" }),
  );
  const replies = await Promise.all(documents.map(async (document) => gate.post(await document)));
  expect(replies.map(({ status, code }) => [status, code]).sort()).toEqual([
    [200, undefined],
    [409, "idConflict"],
  ]);
});

it("repeats a final refusal even when the request would now succeed, but frees the id after a retryable one", async () => {
  const gate = await TestGate.start();
  const { applicationId, agent, ...rest } = await gate.apply();
  const approval = await gate.document(gate.supervisorSigner, "approve", { applicationId, agent, decision: "approve" });
  const request = await gate.document(rest.client.connection.signer, "requestOffer", { applicationId });
  expect((await gate.post(approval)).code).toBe("agent-admission/approve:notAnswered");
  const tooEarly = await gate.post(request);

  await gate.respond({ applicationId, ...rest });
  expect((await gate.post(approval)).status).toBe(200);
  expect((await gate.post(request)).text).toBe(tooEarly.text);
  expect(tooEarly.code).toBe("agent-admission/issue:missingUnderstandingGate");
});

it("never answers status from a stored reply, nor a replayed session request with a token", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const status = await gate.document(gate.relyingPartySigner, "status", { agent: admitted.agent });
  expect((await gate.post(status)).reply.payload.revoked).toBe(false);
  await gate.supervisor.revoke(admitted, "Ended.");
  expect((await gate.post(status)).reply.payload.revoked).toBe(true);

  const session = await gate.document(gate.supervisorSigner, "openSession", {});
  expect((await gate.post(session)).reply.payload.token).toMatch(/^ey/);
  expect(await gate.post(session)).toMatchObject({ status: 204, text: "" });
});

describeShared("vectors", "the framework's duplicate vectors", () => {
  const vectors = sharedJson("vectors/trust-tasks/consume/item11-digest.json");

  it("are all met", async () => {
    const gate = await TestGate.start();
    const once = new Once(gate.inner);
    for (const { name, first = vectors.first, second, secondAt = vectors.now, expect: expected } of vectors.cases) {
      await gate.db.deleteFrom("replies").execute();
      let runs = 0;
      const command = { prepare: () => async () => ({ run: ++runs }) };
      const submit = async (text, now) => {
        const document = parseJson(text);
        const { repeated } = await once.run(
          command,
          { document },
          checkFreshness(document, CONSEQUENTIAL, Date.parse(now)),
        );
        return repeated ? "duplicate" : "ran";
      };
      expect(await submit(first, vectors.now)).toBe("ran");
      expect([await submit(second, secondAt).catch(({ code }) => code), runs], name).toEqual([expected, 1]);
    }
  });
});
