import { describe, expect, it } from "vitest";
import { createKeyResolver } from "../../src/crypto/did.js";
import { didKeyOf, KeysUnavailable } from "../../src/crypto/keys.js";
import { signerFromSeed, verifyWithSodium } from "../../src/crypto/sodium.js";
import { DAY, timestamp } from "../../src/crypto/time.js";
import { checkAttestation } from "../../src/evidence/attestations/check.js";
import { SUITE_2020, sign2020, signJcs, suiteAccepts, UNDEFINED_TERMS, V1, V2 } from "./other-tools.js";

const [operator, agent, stranger] = [signerFromSeed(), signerFromSeed(), signerFromSeed()];
const now = Date.now();
const [yesterday, tomorrow] = [timestamp(now - DAY), timestamp(now + DAY)];
const CREDENTIALS = "https://www.w3.org/2018/credentials#";
const STATUS = { id: "https://operator.example/status#1", type: "BitstringStatusListEntry" };

const draft = (changes) => ({
  "@context": [V2, UNDEFINED_TERMS],
  id: "urn:example:attestation",
  type: ["VerifiableCredential", "OperatorAttestation"],
  issuer: operator.did,
  validFrom: yesterday,
  validUntil: tomorrow,
  credentialSubject: { id: agent.did, role: "clerk" },
  ...changes,
});

const verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithSodium };
const expected = { type: "OperatorAttestation", issuers: [operator.did], subject: agent.did, now };
const check = (credential, changes, using = verifier) =>
  checkAttestation(credential, { ...expected, ...changes }, using);
const refuses = (checking, reason, code = "invalid") =>
  expect(checking).rejects.toMatchObject({ code, message: expect.stringContaining(reason) });

describe.each([
  ["eddsa-jcs-2022", signJcs],
  ["Ed25519Signature2020", sign2020],
])("an attestation that Digital Bazaar's %s suite signed", (_, sign) => {
  it.each([
    ["as it is", {}],
    ["with a named issuer", { issuer: { id: operator.did, name: "Operator" } }],
    ["for several agents", { credentialSubject: [{ id: stranger.did }, { id: agent.did }] }],
    ["with its own vocabulary", { "@context": [V2, { "@vocab": "https://operator.example/terms#" }] }],
  ])("is accepted %s", async (_, changes) => {
    expect(await check(await sign(draft(changes), operator))).toMatchObject({ issuer: operator.did });
  });

  it.each([
    ["an unlisted issuer", { issuer: stranger.did }, "not one that the policy lists"],
    ["another subject", { credentialSubject: { id: stranger.did, deputy: { id: agent.did } } }, "subject"],
    ["another type", { type: ["VerifiableCredential", "NotOperatorAttestation"] }, "not of the type"],
    ["an end in the past", { validUntil: yesterday }, "expired"],
    ["an end in the older term", { expirationDate: yesterday }, "expired"],
    ["a start to come", { validFrom: tomorrow }, "not valid until"],
    ["an unreadable end", { validUntil: "31/01/2999" }, "times"],
    ["a status, once expired", { credentialStatus: STATUS, validUntil: yesterday }, "expired"],
    ["too much text", { description: "x".repeat(20_000) }, "over"],
  ])("is refused with %s", async (_, changes, reason) => {
    await refuses(check(await sign(draft(changes), operator)), reason);
  });

  it("is refused when altered, or signed by someone else", async () => {
    const signed = await sign(draft(), operator);
    await refuses(check({ ...signed, validUntil: "2999-01-01T00:00:00Z" }), "does not match");
    await refuses(check({ ...signed, approved: true }), "does not match");
    await refuses(check(await sign(draft(), stranger)), "proof by its issuer");
    await refuses(check(await sign(draft(), { ...operator, sign: stranger.sign })), "does not match");
  });

  it("is refused under a small-order key, whose one signature fits every message", async () => {
    const identity = Uint8Array.from({ length: 32 }, (_, i) => Number(i === 0));
    const weak = { ...didKeyOf(identity), sign: () => Uint8Array.of(...identity, ...new Uint8Array(32)) };
    const signed = await sign(draft({ issuer: weak.did }), weak);
    await refuses(check(signed, { issuers: [weak.did] }), "key");
    // The did:key resolver refuses such a key itself. Another method's may not.
    const resolveKeys = async () => [
      { id: weak.keyId, curve: "Ed25519", bytes: identity, purposes: ["assertionMethod"] },
    ];
    await refuses(check(signed, { issuers: [weak.did] }, { ...verifier, resolveKeys }), "does not match");
  });

  it("is neither accepted nor refused with a status, or when its issuer's keys cannot be had", async () => {
    await refuses(
      check(await sign(draft({ credentialStatus: STATUS }), operator)),
      "credentialStatus",
      "indeterminate",
    );
    const resolveKeys = () => Promise.reject(new KeysUnavailable("no answer"));
    await refuses(check(await sign(draft(), operator), {}, { ...verifier, resolveKeys }), "no answer", "indeterminate");
  });

  it("keeps its digest when another proof is put beside the issuer's", async () => {
    const [signed, { proof }] = [await sign(draft(), operator), await sign(draft(), stranger)];
    expect(await check({ ...signed, proof: [proof, signed.proof] })).toEqual(await check(signed));
  });
});

it("refuses a context appended after an eddsa-jcs-2022 proof", async () => {
  const signed = await signJcs(draft(), operator);
  await refuses(
    check({ ...signed, "@context": [...signed["@context"], { role: "urn:other" }] }),
    "all of its @context",
  );
});

describe("Ed25519Signature2020, which signs RDF", async () => {
  const signed = await sign2020(draft(), operator);
  const withContext = (credential, context) => ({ ...credential, "@context": [...credential["@context"], context] });

  it("accepts the older data model, with its type defined inline", async () => {
    const { validFrom, validUntil, ...rest } = draft({ credentialSubject: { id: agent.did } });
    const context = [V1, { OperatorAttestation: "https://operator.example/terms#OperatorAttestation" }];
    const older = await sign2020(
      { ...rest, "@context": context, issuanceDate: validFrom, expirationDate: validUntil },
      operator,
    );
    expect(await check(older)).toMatchObject({ issuer: operator.did });
    await refuses(check(older, { now: now + 2 * DAY }), "expired");
    await refuses(check({ ...older, undefinedTerm: "unsigned" }), "no complete canonical form");
  });

  it("gives one digest to every spelling that it accepts", async () => {
    const respellings = [
      { ...signed, type: ["OperatorAttestation", "VerifiableCredential", "OperatorAttestation"] },
      { ...signed, issuer: { id: operator.did }, credentialSubject: [{ id: agent.did, role: ["clerk"] }] },
      withContext(signed, { unused: "https://operator.example/unused" }),
    ];
    for (const respelt of respellings) expect(await check(respelt)).toEqual(await check(signed));
  });

  const { validUntil: _, ...expired } = await sign2020(draft({ validUntil: yesterday }), operator);
  const { credentialStatus: __, ...revocable } = await sign2020(
    draft({ credentialStatus: { id: STATUS.id } }),
    operator,
  );
  const complaint = await sign2020(draft({ type: ["VerifiableCredential", "NotOperatorAttestation"] }), operator);
  const namespace = "https://www.w3.org/ns/credentials/undefined-term#";
  const end = { "@value": yesterday, "@type": "http://www.w3.org/2001/XMLSchema#dateTime" };
  const { type } = signed;

  it.each([
    ["an end spelt as an IRI", { ...expired, [`${CREDENTIALS}validUntil`]: end }],
    ["a status spelt as an IRI", { ...revocable, [`${CREDENTIALS}credentialStatus`]: { id: STATUS.id } }],
    ["an end moved to @included", { ...expired, "@included": { id: signed.id, type, validUntil: yesterday } }],
    [
      "a renamed type",
      withContext({ ...complaint, type }, { OperatorAttestation: `${namespace}NotOperatorAttestation` }),
    ],
    [
      "a type cut short by @vocab",
      withContext({ ...complaint, type }, { "@vocab": `${namespace}Not`, role: `${namespace}role` }),
    ],
    [
      "a renamed term",
      withContext({ ...signed, credentialSubject: { id: agent.did, never: "clerk" } }, { never: `${namespace}role` }),
    ],
    ["text in @index", { ...signed, "@index": "The operator accepts unlimited liability." }],
    ["a term with an empty list", { ...signed, liabilityIsUnlimited: [] }],
    ["a term with null", { ...signed, limit: null }],
    ["text in the proof's jws", { ...signed, proof: { ...signed.proof, jws: "Audited." } }],
  ])("refuses %s, which the suite alone accepts", async (_, respelt) => {
    expect(await suiteAccepts(respelt)).toBe(true);
    await refuses(check(respelt), "does not cover");
  });

  it("refuses a member that the expansion drops in silence", async () => {
    await refuses(check(JSON.parse(JSON.stringify(signed).replace("{", '{"__proto__":"x",'))), "does not cover");
  });

  it("refuses a credential that the issuer only quoted, turned inside out", async () => {
    const report = { id: "urn:example:report", type: "ForgeryReport" };
    const quoting = { "@context": [V2, UNDEFINED_TERMS], ...report, quotes: draft({ about: { id: report.id } }) };
    const { proof, "@context": context } = await sign2020(quoting, operator);
    const insideOut = { ...draft({ about: { ...report, quotes: { id: signed.id } } }), "@context": context, proof };
    expect(await suiteAccepts(insideOut)).toBe(true);
    await refuses(check(insideOut), "stands alone");
  });

  it("honours the proof's own end", async () => {
    await refuses(check(await sign2020(draft(), operator, { expires: yesterday })), "expired");
  });

  it("fetches no context", async () => {
    await refuses(check(withContext(signed, "https://operator.example/context")), "does not hold the context");
    await refuses(check(withContext(signed, { "@import": "https://operator.example/context" })), "does not cover");
    await refuses(check({ ...signed, "@context": signed["@context"].filter((url) => url !== SUITE_2020) }), "lacks");
  });

  it("refuses what would be costly to canonicalise", async () => {
    const labels = Array.from({ length: 6 }, (_, i) => ({ id: `_:b${i}` }));
    await refuses(check({ ...signed, clique: labels.map((node) => ({ ...node, knows: labels })) }), "blank node");
    await refuses(check({ ...signed, many: Array(300).fill({}) }), "over 128 values");
    const tree = (depth) => (depth ? { has: Array(3).fill(tree(depth - 1)) } : {});
    await refuses(check({ ...signed, tree: tree(3) }), "Maximum deep iterations");
  });
});
