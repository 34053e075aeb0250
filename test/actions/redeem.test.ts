import { beforeAll, expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { MINUTE, timestamp } from "../../src/crypto/time.js";
import { gist, pay, wire } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";

let gate;
let admitted;
beforeAll(async () => {
  gate = await TestGate.start();
  admitted = await gate.admit();
});

const grantFor = async (action, on = gate) => (await on.relyingParty.decide(action)).grant;
const redeem = (grant, action) => gate.relyingParty.redeem(grant, action);

it("serves the exact action once, even to ten at a time, and gives no new grant", async () => {
  const action = pay(admitted, 10);
  const grant = await grantFor(action);
  for (const changed of [pay(admitted, 11), pay(admitted, 10, "invoice-2")])
    expect(await gist(redeem(grant, changed))).toBe("DENY grantMismatch");
  const decisions = await Promise.all(Array.from({ length: 10 }, () => redeem(grant, action)));
  expect((await Promise.all(decisions.map(gist))).sort()).toEqual([
    "ALLOW allowed",
    ...Array(9).fill("DENY grantUsed"),
  ]);
  expect(decisions.filter((decision) => decision.grant)).toEqual([]);
});

it("is for relying parties, not for the agent", async () => {
  const action = pay(admitted, 10);
  await refused(
    new RelyingPartyClient(gate.connect(admitted.client.connection.signer)).redeem(await grantFor(action), action),
    "permissionDenied",
  );
});

it("refuses a grant that is forged, another gate's, a session token, or a minute old", async () => {
  const action = pay(admitted, 10);
  const grant = await grantFor(action);
  const other = await TestGate.start();
  await other.admit({ agent: other.newAgent(admitted.client.connection.signer) });
  const unsigned = `${Buffer.from('{"alg":"none"}').toString("base64url")}.${grant.split(".")[1]}.`;
  const { token } = await gate.relyingParty.connection.send("openSession", {});
  for (const bad of ["", unsigned, token, await grantFor(action, other)])
    expect(await gist(redeem(bad, action))).toBe("DENY grantInvalid");
  gate.advance(MINUTE);
  expect(await gist(redeem(grant, action))).toBe("DENY grantExpired");
});

it("asks the signal afresh, and keeps the grant when the answer is not ALLOW", async () => {
  const reading = (value) => () => ({ value, asOf: timestamp(gate.clock()) });
  const grant = await grantFor(wire(admitted));
  gate.risk.answer = reading(0.9);
  expect(await gist(redeem(grant, wire(admitted)))).toBe("DEGRADE rule");
  gate.risk.answer = () => undefined;
  expect(await gist(redeem(grant, wire(admitted)))).toBe("DEGRADE evaluationIncomplete");
  gate.risk.answer = reading(0.1);
  expect(await gist(redeem(grant, wire(admitted)))).toBe("ALLOW allowed");
});

it("sees a revocation that came while the signal was being read", async () => {
  const doomed = await gate.admit();
  const grant = await grantFor(wire(doomed));
  gate.risk.answer = async () =>
    (await gate.supervisor.revoke(doomed, "Now.")) && { value: 0.1, asOf: timestamp(gate.clock()) };
  expect(await gist(redeem(grant, wire(doomed)))).toBe("DENY revoked");
});
