import * as vc from "@digitalbazaar/vc";
import { expect, it } from "vitest";
import { Challenger, present } from "../../src/client/presentation.js";
import { MINUTE } from "../../src/crypto/time.js";
import { documentLoader, jcsSuite } from "../evidence/other-tools.js";
import { refused, TestGate } from "../support/gate.js";

const gate = await TestGate.start();
const [admitted, thief] = [await gate.admit(), await gate.admit()];
const { credential, credentialId } = admitted;
const [agentKey, thiefKey] = [admitted, thief].map(({ client }) => client.connection.signer);
const challenger = new Challenger("https://payments.example", gate.clock);

const answer = (changes, key = agentKey) => present(credential, { ...challenger.challenge(), ...changes }, key);
const refuses = async (presentation, reason) =>
  expect((await refused(challenger.confirm(await presentation, credentialId), "presenterUnproven")).message).toContain(
    reason,
  );

it("confirms the agent once for each challenge, even when two copies arrive together", async () => {
  const presentation = await answer();
  const results = await Promise.allSettled(
    [presentation, JSON.stringify(presentation)].map((copy) => challenger.confirm(copy, credentialId)),
  );
  expect(results).toMatchObject([{ value: admitted.agent }, { reason: { code: "presenterUnproven" } }]);
});

it("refuses whoever only has a copy of the credential", async () => {
  await refuses(answer({}, thiefKey), "not the credential's subject");
  await refuses(answer({}, { ...agentKey, sign: thiefKey.sign }), "does not match");
});

it("refuses an answer about another credential", () =>
  refuses(present(thief.credential, challenger.challenge(), thiefKey), "another credential"));

it("refuses an answer that another verifier passes on", async () => {
  const relayed = await answer({ verifier: "https://relay.example" });
  await refuses(relayed, "another verifier");
  const { verifier: domain, nonce } = challenger.challenge();
  await refuses({ ...relayed, proof: { ...relayed.proof, domain, challenge: nonce } }, "does not match");
});

it("refuses a nonce that it never gave, or gave two minutes ago", async () => {
  await refuses(answer({ nonce: "my own" }), "nonce");
  const late = await answer();
  gate.advance(2 * MINUTE);
  await refuses(late, "nonce");
});

it.each([undefined, null, "text", {}, { proof: [] }])("refuses the answer %j", (value) =>
  refuses(value, "not a signed presentation"),
);

it("makes a presentation that Digital Bazaar's vc library verifies", async () => {
  const { verifier: domain, nonce: challenge } = challenger.challenge();
  const presentation = await present(credential, { verifier: domain, nonce: challenge }, agentKey);
  const checkStatus = async () => ({ verified: true });
  const result = await vc.verify({ presentation, domain, challenge, suite: jcsSuite(), documentLoader, checkStatus });
  expect(result.presentationResult.verified).toBe(true);
});
