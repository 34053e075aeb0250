import { generateKeyPairSync, sign } from "node:crypto";
import { afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createKeyResolver } from "../../src/crypto/did.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { KeysUnavailable, toMultibase } from "../../src/crypto/keys.js";
import { sha256 } from "../../src/crypto/sha256.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR, SECOND, timestamp } from "../../src/crypto/time.js";
import { NS, TASKS } from "../../src/protocol/catalogue.js";
import { signDocument } from "../../src/protocol/document.js";
import { applyPayload, TestGate } from "../support/gate.js";

let gate;
const resolve = createKeyResolver();
const unresolvable = signerFromSeed();
const breaksTheGate = signerFromSeed();
beforeAll(async () => {
  const resolveKeys = async (did) => {
    if (did === unresolvable.did) throw new KeysUnavailable("the resolver is down");
    if (did === breaksTheGate.did) throw new TypeError("secret internals");
    return resolve(did);
  };
  gate = await TestGate.start({ resolveKeys });
});

const application = (extra, signer = signerFromSeed()) => gate.document(signer, "apply", applyPayload(signer), extra);
const edited = async (changes) => ({ ...(await application()), ...changes });
const withRaw = async (member) => JSON.stringify(await application()).replace("{", `{${member},`);
const at = (offset) => timestamp(Date.now() + offset);

describe("a refused document leaves no entry", () => {
  let size;
  beforeEach(async () => {
    size = await gate.size();
  });
  afterEach(async () => expect(await gate.size()).toBe(size));

  it.each([
    ["an empty body", () => "", /not JSON/],
    ["text that is not JSON", () => "{oops", /not JSON/],
    ["bytes that are not UTF-8", () => Uint8Array.of(0x22, 0xff, 0x22), /not JSON in UTF-8/],
    ["a list", () => "[]", /one JSON object/],
    ["deep nesting", () => withRaw(`"x":${"[".repeat(100_000)}${"]".repeat(100_000)}`), /64 levels/],
    ["a repeated name", () => withRaw('"\\u0069d":"first"'), /repeats a member name/],
    ["a lone surrogate", () => withRaw('"x":"\\ud800"'), /lone surrogate/],
    ["a number that would be rounded", () => withRaw('"x":9007199254740993'), /too large/],
    ["no id", () => edited({ id: undefined }), /"id"/],
    ["a null threadId", () => edited({ threadId: null }), /"threadId"/],
    ["a list of proofs", () => edited({ proof: [] }), /"proof"/],
    ["a type that is no type", () => edited({ type: "apply" }), /"type"/],
    ["an unknown payload member", () => edited({ payload: { ...applyPayload(unresolvable), tier: 9 } }), /\(tier\)/],
    ["an empty ext", () => edited({ payload: { ...applyPayload(unresolvable), ext: {} } }), /payload\.ext/],
    ["no issuedAt", () => application({ issuedAt: undefined }), /"issuedAt"/],
    ["30 February", () => application({ issuedAt: "2026-02-30T00:00:00Z" }), /real date/],
    ["a time an hour ahead", () => application({ issuedAt: at(HOUR) }), /clock/],
    ["no recipient", () => application({ recipient: undefined }), /"recipient"/],
    ["no issuer", () => application({ issuer: undefined }), /"issuer"/],
  ])("malformedRequest: %s", async (_, body, message) => {
    const { status, reply } = await gate.post(await body());
    expect([status, reply.payload.code, reply.payload.retryable]).toEqual([400, "malformedRequest", false]);
    expect(reply.payload.message).toMatch(message);
  });

  it.each([
    ["unsupportedType", 422, () => application({ type: "https://example.com/spec/agent-admission/apply/0.1" })],
    ["unsupportedType", 422, () => application({ type: "https://trusttasks.org/spec/agent-admission/issue/0.1" })],
    ["unsupportedVersion", 422, () => application({ type: TASKS.apply.type.replace("0.1", "0.2") })],
    ["expired", 422, () => application({ issuedAt: at(-HOUR) })],
    ["expired", 422, () => application({ issuedAt: at(-2 * SECOND), expiresAt: at(-SECOND) })],
    ["wrongRecipient", 422, () => application({ recipient: unresolvable.did })],
    ["proofRequired", 422, () => edited({ proof: undefined })],
    ["proofInvalid", 422, () => edited({ unsigned: "member" })],
    ["proofInvalid", 422, () => application({ issuer: signerFromSeed().did })],
    ["proofInvalid", 422, () => application({ issuer: "did:key:zBroken" })],
    ["proofInvalid", 422, () => application({ issuer: "not a DID" })],
    ["indeterminate", 503, () => application({}, unresolvable)],
    ["internalError", 500, () => application({}, breaksTheGate)],
  ])("%s", async (code, httpStatus, make) => {
    const document = await make();
    const { status, reply, text } = await gate.post(document);
    expect([status, reply.payload.code, reply.payload.retryable]).toEqual([httpStatus, code, httpStatus >= 500]);
    expect(reply).toMatchObject({
      recipient: document.issuer,
      threadId: document.id,
      proof: { cryptosuite: "eddsa-jcs-2022" },
    });
    expect(reply.payload.inResponseTo).toEqual({ typeUri: document.type, id: document.id });
    expect(text).not.toMatch(/secret internals|resolver is down/);
  });

  it("refuses a proof made over the bare canonical document", async () => {
    const signer = signerFromSeed();
    const { proof, ...document } = await application({}, signer);
    const proofValue = toMultibase(signer.sign(Buffer.from(canonicalJson(document))));
    expect((await gate.post({ ...document, proof: { ...proof, proofValue } })).code).toBe("proofInvalid");
  });

  it("tells the log, and not the caller, the right form of a did:key's method", async () => {
    const signer = signerFromSeed();
    const { code, text } = await gate.post(await application({}, { ...signer, keyId: `${signer.did}#keys-1` }));
    expect(code).toBe("proofInvalid");
    expect(text).not.toContain(signer.keyId);
    expect(JSON.stringify(gate.logs)).toContain(signer.keyId);
  });

  it("checks critical extensions", async () => {
    const send = async (payload) =>
      (await gate.post(await gate.document(gate.supervisorSigner, "openSession", payload))).code;
    expect(await send({ ext: { "com.example": 1 }, extCritical: ["com.example"] })).toBe("unsupportedExtension");
    expect(await send({ extCritical: [NS] })).toBe("malformedRequest");
    expect(await send({ ext: { "com.example": 1, [NS]: {} }, extCritical: [NS] })).toBeUndefined();
  });

  it("addresses identityMismatch to the holder of the bearer token", async () => {
    const { token } = await gate.supervisor.connection.send("openSession", {});
    const { reply } = await gate.post(await application(), { authorization: `Bearer ${token}` });
    expect(reply).toMatchObject({ recipient: gate.supervisor.did, payload: { code: "identityMismatch" } });
    expect(reply.payload.inResponseTo).toEqual({ typeUri: TASKS.apply.type });
  });

  it("follows the HTTP binding, and leaves unsigned what has no recipient", async () => {
    const tooLarge = await gate.post(await withRaw(`"x":"${"a".repeat(256 * 1024)}"`));
    expect([tooLarge.status, tooLarge.code, tooLarge.reply.proof]).toEqual([413, "malformedRequest", undefined]);
    expect((await gate.post("{}", { "content-type": "text/plain" })).status).toBe(415);
    expect((await gate.post("{}", { "content-encoding": "gzip" })).status).toBe(415);
    expect((await fetch(`${gate.url}/trust-tasks`)).status).toBe(405);
    expect((await fetch(`${gate.url}/elsewhere`, { method: "POST" })).status).toBe(404);
    expect((await fetch(`${gate.url}/policies/%E0/1`)).status).toBe(400);
  });
});

it("accepts a clock slightly ahead, #request, unknown members and a charset, and keeps the thread", async () => {
  const extra = {
    issuedAt: at(2 * SECOND),
    type: `${TASKS.apply.type}#request`,
    threadId: "t",
    parentThreadId: "p",
    trace: 1,
  };
  const { status, reply } = await gate.post(await application(extra), {
    "content-type": "application/json; charset=utf-8",
  });
  expect(status).toBe(200);
  expect(reply).toMatchObject({ type: `${TASKS.apply.type}#response`, threadId: "t", parentThreadId: "p" });
});

it("accepts an application signed with a P-256 key", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const [x, y] = ["x", "y"].map((name) => Buffer.from(publicKey.export({ format: "jwk" })[name], "base64url"));
  const multibase = toMultibase(Buffer.concat([Buffer.of(0x80, 0x24, 2 + (y.at(-1) % 2)), x]));
  const did = `did:key:${multibase}`;
  const { proof: _, ...document } = await application({ issuer: did, payload: applyPayload({ did }) });
  const config = {
    type: "DataIntegrityProof",
    cryptosuite: "ecdsa-jcs-2019",
    verificationMethod: `${did}#${multibase}`,
    proofPurpose: "authentication",
  };
  const signed = Buffer.concat([config, document].map((part) => sha256(canonicalJson(part))));
  const proofValue = toMultibase(sign("sha256", signed, { key: privateKey, dsaEncoding: "ieee-p1363" }));
  expect((await gate.post({ ...document, proof: { ...config, proofValue } })).status).toBe(200);
});

describe("discovery", () => {
  const discover = async (version, payload) => {
    const type = TASKS.discover.type.replace("0.4", version);
    const { reply } = await gate.post({ id: "any", type, issuer: "did:example:asker", recipient: gate.did, payload });
    expect(reply.type).toBe(`${type}#response`);
    return reply.payload;
  };

  it("filters by pattern", async () => {
    expect((await discover("0.4", {})).supportedTypes).toHaveLength(Object.keys(TASKS).length);
    const { supportedTypes } = await discover("0.4", { patterns: ["authority/*", "agent-admission/apply", "action*"] });
    expect(supportedTypes).toEqual(
      ["apply", "delegate", "resume", "suspend", "withdraw"].map((task) => TASKS[task].type),
    );
  });

  it("answers each version in its own shape", async () => {
    const window = { maxAgeSeconds: 300, clockSkewSeconds: 60 };
    const answers = await Promise.all(
      ["0.1", "0.2", "0.3", "0.4"].map((version) => discover(version, { patterns: ["none"] })),
    );
    expect(answers.map(({ frameworkVersion, acceptanceWindow }) => [frameworkVersion, acceptanceWindow])).toEqual([
      ["0.7", undefined],
      ["0.7.0", undefined],
      ["0.7.0", window],
      ["0.7.0", { ...window, expiryHorizonSeconds: 2_592_000 }],
    ]);
  });

  it("still checks a proof that it does not require", async () => {
    const signer = signerFromSeed();
    const document = await signDocument(
      { id: "any", type: TASKS.discover.type, issuer: signer.did, recipient: gate.did, payload: {} },
      signer,
    );
    expect((await gate.post(document)).status).toBe(200);
    expect((await gate.post({ ...document, id: "other" })).code).toBe("proofInvalid");
  });
});
