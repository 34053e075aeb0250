import { expect, it } from "vitest";
import { timestamp } from "../../src/crypto/time.js";
import { TestGate } from "../support/gate.js";
import { admit } from "./career.js";
import { Load } from "./load.js";
import { post, publicUrl, serve, until } from "./processes.js";

it("answers what is in flight before SIGTERM ends it, and takes nothing new", { timeout: 120_000 }, async () => {
  const gate = await TestGate.prepare({ settings: { publicUrl } });
  // The request in flight waits for this authority, for as long as the test needs.
  gate.writeSettings({ authorities: { "risk-engine": { url: gate.risk.url, timeout: "1m" } } });
  const server = await serve(gate);
  const load = new Load(gate, server);
  const { signer, agent } = await admit(gate, load.send);
  let answerSignal;
  gate.risk.answer = () =>
    new Promise((resolve) => {
      answerSignal = () => resolve({ value: 0.1, asOf: timestamp(Date.now()) });
    });
  const document = await gate.document(signer, "decide", { action: { agent, operation: "wire.send" } });
  const inFlight = post(server, document);
  await load.until(() => answerSignal);

  const ended = server.signal("SIGTERM");
  const newcomer = await gate.document(signer, "status", { agent });
  await until(async () => (await post(server, newcomer)).status !== 200);
  answerSignal();

  const { payload, text } = await inFlight;
  expect(payload).toMatchObject({ outcome: "ALLOW" });
  expect(await ended).toBe(0);
  load.acknowledged.push({ document, text });
  load.servers = [await serve(gate)];
  await load.expectNothingLost();
});
