import { expect, it } from "vitest";
import { TestGate } from "../support/gate.js";
import { admit } from "./career.js";
import { post, publicUrl, serve, until } from "./processes.js";

it("takes every revocation while 100 connections send AuthZEN batches of 50", { timeout: 180_000 }, async () => {
  const gate = await TestGate.prepare({ settings: { publicUrl } });
  const server = await serve(gate);
  gate.attach(server.url, server.did);
  const send = async (signer, task, payload) =>
    (await post(server, await gate.document(signer, task, payload))).payload;
  const agents = [];
  for (let i = 0; i <= 12; i++) agents.push(await admit(gate, send));
  const entity = { type: "agent", id: agents.pop().agent };
  const { token } = await send(gate.relyingPartySigner, "openSession", {});
  const request = {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
    body: JSON.stringify({
      subject: entity,
      resource: entity,
      action: { name: "invoice.read" },
      evaluations: Array(50).fill({}),
    }),
  };

  let isFlooding = true;
  const statuses = new Set();
  const flood = Array.from({ length: 100 }, async () => {
    while (isFlooding) {
      const response = await fetch(`${server.url}/access/v1/evaluations`, request);
      await response.arrayBuffer();
      statuses.add(response.status);
    }
  });
  await until(() => statuses.size > 1);
  const revoked = [];
  for (const { agent, credentialId } of agents)
    revoked.push((await send(gate.supervisorSigner, "revoke", { agent, credentialId, reason: "Stop." })).revoked);
  isFlooding = false;
  await Promise.all(flood);

  expect(revoked).toEqual(Array(12).fill(true));
  expect(statuses).toEqual(new Set([200, 503]));
});
