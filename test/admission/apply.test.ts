import { once } from "node:events";
import { createServer } from "node:http";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, HOUR } from "../../src/crypto/time.js";
import { NS, TASKS } from "../../src/protocol/catalogue.js";
import { applyPayload, refused, TestGate } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";
import { itemOf } from "../support/treasury.js";

const code = (name) => `agent-admission/apply:${name}`;
let gate;
let origin;
beforeAll(async () => {
  origin = await standIn(() => undefined);
  gate = await TestGate.start({ settings: { submissionOrigins: [origin.url] } });
});

function applyWith(changes, submission, on = gate) {
  const { connection } = on.newAgent();
  return connection.send("apply", { ...applyPayload(connection.signer, submission), ...changes });
}

it("takes the policy's URL, shows only ids and prompts, and says what comes next", async () => {
  const { witnessDraw, ext, respondBy } = await applyWith({ policyRef: `${gate.url}/policies/treasury/1.0` });
  expect(witnessDraw.criteria.map((criterion) => Object.keys(criterion))).toEqual(
    Array(6).fill(["criterionId", "prompt"]),
  );
  expect(ext[NS].next.type).toBe(TASKS.respond.type);
  expect(Math.round((Date.parse(respondBy) - gate.clock()) / 60_000)).toBe(30);
});

it("digests a submission in RFC 8785 order, whatever its keys", async () => {
  const submission = JSON.parse('{"\\uffff":1,"😀":2,"2":3,"10":4,"__proto__":{"a":"\\u0000"},"constructor":5}');
  expect((await applyWith({}, submission)).witnessDraw.submissionDigest).toBe(digest(submission));
});

it.each([
  ["agentMismatch", { agent: signerFromSeed().did }],
  ["policyUnknown", { policyRef: "treasury/9.9" }],
  ["policyUnknown", { policyRef: "https://elsewhere.example/policies/treasury/1.0" }],
  ["submissionNotCanonical", { submissionDigest: "0".repeat(64) }],
  ["submissionUnavailable", { submissionRef: undefined }],
  ["submissionUnavailable", { submissionRef: "data:text/plain,%7B%7D" }],
  ["submissionUnavailable", { submissionRef: "data:application/json,%5B%5D" }],
  ["submissionUnavailable", { submissionRef: "data:application/json,%FF" }],
  ["submissionUnavailable", { submissionRef: `data:application/json,${encodeURIComponent('{"a":1,"a":2}')}` }],
  ["submissionUnavailable", { submissionRef: `data:application/json,${"1".repeat(140_000)}` }],
])("refuses with %s, finally and with no entry", async (name, changes) => {
  const size = await gate.size();
  expect((await refused(applyWith(changes), code(name))).retryable).toBe(false);
  expect(await gate.size()).toBe(size);
});

it("reports a policy that it does not hold by its exact identifier", async () => {
  const { details } = await refused(applyWith({ policyRef: "Treasury/1.0" }), code("policyUnknown"));
  expect(details).toEqual({ reason: "profile-not-held", profile: "Treasury/1.0", component: "policyRef" });
});

it("fetches a submission from an allowed origin only, and a failure there is retryable", async () => {
  const submission = { statement: "fetched" };
  const other = await standIn(() => submission);
  expect(
    (await refused(applyWith({ submissionRef: other.url }, submission), code("submissionUnavailable"))).retryable,
  ).toBe(false);
  expect(other.received).toEqual([]);

  expect(
    (await refused(applyWith({ submissionRef: origin.url }, submission), code("submissionUnavailable"))).retryable,
  ).toBe(true);
  origin.answer = () => submission;
  expect((await applyWith({ submissionRef: `${origin.url}/mine` }, submission)).applicationId).toMatch(/^app-/);
});

it("follows no redirect", async () => {
  const target = await standIn(() => ({}));
  const server = createServer((_, response) => response.writeHead(302, { location: target.url }).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const redirected = await TestGate.start({ settings: { submissionOrigins: [url, target.url] } });
  await refused(applyWith({ submissionRef: url }, {}, redirected), code("submissionUnavailable"));
  expect(target.received).toEqual([]);
});

it("keeps supervisors from applying", async () => {
  await refused(gate.apply({ agent: gate.newAgent(gate.supervisorSigner) }), "permissionDenied");
});

it("draws the same items for the same submission, across a restart, and refuses it from another agent", async () => {
  const [agent, submission] = [gate.newAgent(), { statement: "my own words" }];
  const first = await gate.apply({ agent, submission });
  await gate.restart();
  expect((await gate.apply({ agent, submission })).criteria.map(itemOf)).toEqual(first.criteria.map(itemOf));
  const other = signerFromSeed();
  const { code: refusal } = await gate.post(await gate.document(other, "apply", applyPayload(other, submission)));
  expect(refusal).toBe(code("submissionReused"));
});

it("closes the last application, and counts abandoned ones for a day", async () => {
  const agent = gate.newAgent();
  const first = await gate.apply({ agent });
  gate.advance(HOUR);
  await Promise.all([gate.apply({ agent }), gate.apply({ agent })]);
  await refused(gate.respond(first), "agent-admission/respond:unknownApplication");
  await refused(gate.apply({ agent }), code("tooManyAttempts"));
  gate.advance(DAY - HOUR);
  await gate.apply({ agent });
  await refused(gate.apply({ agent }), code("tooManyAttempts"));
  const live = await gate.db
    .selectFrom("applications")
    .select("attempt")
    .where("agent", "=", agent.did)
    .where("state", "=", "open")
    .execute();
  expect(live).toEqual([{ attempt: 4 }]);
});
