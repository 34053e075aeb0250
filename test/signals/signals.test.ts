import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createKeyResolver } from "../../src/crypto/did.js";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed, verifyWithSodium } from "../../src/crypto/sodium.js";
import { timestamp } from "../../src/crypto/time.js";
import { authoritiesSettings } from "../../src/signals/settings.js";
import { createSignalResolver } from "../../src/signals/signals.js";
import { standIn } from "./stand-in.js";

const NOW = Date.parse("2030-01-01T00:00:00Z");
const SUBJECT = { agent: "did:key:alice", operation: "payment.send" };
const said = (value, age = 0) => ({ value, asOf: timestamp(NOW - age) });
const asking = (...authorities) => ({ authorities, maxAge: 60_000 });

function gateWith(authorities, definitions = { risk: asking("engine") }, resolveKeys = createKeyResolver()) {
  const resolver = createSignalResolver({
    authorities: authoritiesSettings.parse(authorities),
    verifier: { resolveKeys, verifySignature: verifyWithSodium },
    clock: () => gate.now,
  });
  const gate = {
    now: NOW,
    resolve: (names, { reversible = false, ...subject } = {}) =>
      resolver.resolve(new Map(Object.entries(definitions)), names, { ...SUBJECT, ...subject }, { reversible }),
    risk: async (options) => (await gate.resolve(["risk"], options)).at(gate.now).inputs[0],
  };
  return gate;
}

async function withEngine(answer, settings = {}, path = "/risk?agent={agent}") {
  const engine = await standIn(answer);
  return { engine, gate: gateWith({ engine: { url: engine.url + path, ...settings } }) };
}

describe("a signal", () => {
  it("is recorded with its authority, time, bound and provenance", async () => {
    const { engine, gate } = await withEngine(() => said(0.2, 1000));
    const signals = await gate.resolve(["risk"]);
    expect(engine.asked).toEqual(["/risk?agent=did%3Akey%3Aalice"]);
    expect(signals.at(NOW)).toEqual({
      values: new Map([["risk", 0.2]]),
      inputs: [
        {
          name: "signal:risk",
          state: "established-positive",
          reason: "within-bound",
          source: "engine",
          asOf: timestamp(NOW - 1000),
          boundSeconds: 60,
          provenance: "direct",
          value: 0.2,
        },
      ],
    });
    expect(signals.at(NOW, () => false).inputs[0]).toMatchObject({ state: "established-negative", value: 0.2 });
  });

  it.each([false, 0, ""])("may have the value %j", async (value) => {
    const { gate } = await withEngine(() => said(value));
    expect((await gate.resolve(["risk"])).at(NOW).values.get("risk")).toBe(value);
  });

  it("is judged at the decision, and a stale one is neither a value nor a no", async () => {
    const { gate } = await withEngine(() => said(0.2));
    const signals = await gate.resolve(["risk"]);
    expect(signals.at(NOW + 60_000).values.size).toBe(1);
    const { values, inputs } = signals.at(NOW + 60_001, () => false);
    expect(values.size).toBe(0);
    expect(inputs[0].state).toBe("stale");
    expect(inputs[0]).not.toHaveProperty("value");
  });

  it("keeps the weaker provenance that its authority admits to", async () => {
    const { gate } = await withEngine(() => ({ ...said(1), provenance: "asserted" }));
    expect((await gate.risk()).provenance).toBe("asserted");
  });

  it.each([
    ["no-value", () => ({ state: "not-established" })],
    ["no-value", () => ({ ...said(0), state: "stale" })],
    ["malformed-answer", () => ({ value: 0.1 })],
    ["malformed-answer", () => ({ value: 0.1, asOf: "yesterday" })],
    ["malformed-answer", () => said(null)],
    ["malformed-answer", () => said(JSON.parse(`${"[".repeat(33)}${"]".repeat(33)}`))],
    ["malformed-answer", () => ({ ...said(1), provenance: "certain" })],
    ["malformed-answer", () => null],
    ["as-of-after-decision", () => said(0.1, -300_001)],
    ["too-large", () => ({ ...said(0.1), padding: "x".repeat(256 * 1024) })],
    ["not-json", (_, response) => void response.end("<html>")],
    ["bad-status", (_, response) => void response.writeHead(500).end(JSON.stringify(said(0.1)))],
    ["unreachable", (request) => void request.socket.destroy()],
  ])("is not established after a fault: %s (%#)", async (reason, answer) => {
    const { gate } = await withEngine(answer);
    const { values, inputs } = (await gate.resolve(["risk"])).at(NOW, () => false);
    expect(values.size).toBe(0);
    expect(inputs).toMatchObject([{ state: "not-established", reason, source: "engine" }]);
  });

  it("does not wait for a silent authority", async () => {
    const { gate } = await withEngine(() => {}, { timeout: "50ms" });
    expect(await gate.risk()).toMatchObject({ state: "not-established", reason: "timed-out" });
  });

  it("is not established without a definition or a configured authority", async () => {
    const signals = await gateWith({}, { risk: asking("constructor") }).resolve(["risk", "other"]);
    expect(signals.at(NOW).inputs.map(({ reason }) => reason)).toEqual(["authority-not-configured", "not-defined"]);
  });

  it("is asked for together with the others", async () => {
    const waiting = [];
    const engine = await standIn((_, response) => {
      if (waiting.push(response) === 2) for (const held of waiting) held.end(JSON.stringify(said(1)));
    });
    const gate = gateWith({ engine: { url: `${engine.url}/{signal}` } }, { a: asking("engine"), b: asking("engine") });
    expect((await gate.resolve(["a", "b"])).at(NOW).values.size).toBe(2);
    expect(engine.asked.toSorted()).toEqual(["/a", "/b"]);
  });

  it("brings the signals that it is derived from", async () => {
    const engine = await standIn(() => said(0.9));
    const high = { from: ["risk"], derive: (values) => values.get("risk") > 0.7 };
    const signals = await gateWith({ engine: { url: engine.url } }, { risk: asking("engine"), high }).resolve(["high"]);
    expect(signals.at(NOW).inputs).toMatchObject([
      { name: "signal:high", value: true, provenance: "inferred" },
      { name: "signal:risk", value: 0.9, provenance: "direct" },
    ]);
  });

  it("has no value when its definition is circular", async () => {
    const gate = gateWith({}, { a: { from: ["b"], derive: () => 1 }, b: { from: ["a"], derive: () => 1 } });
    const { values, inputs } = (await gate.resolve(["a"])).at(NOW);
    expect(values.size).toBe(0);
    expect(inputs.map(({ state }) => state)).toEqual(["not-established", "not-established"]);
  });

  it.each([undefined, "", "..", "a/../../admin"])("is not asked about the target %j in a path", async (target) => {
    const { engine, gate } = await withEngine(() => said(0), {}, "/targets/{target}/risk");
    expect(await gate.risk({ target })).toMatchObject({ state: "not-established", reason: "blocked-by-own-policy" });
    expect(engine.asked).toEqual([]);
  });
});

describe("an ordinary REST service", () => {
  const order = { status: "delivered", note: "x".repeat(2000), items: [{ price: 1.5, gift: null }] };
  const shop = (answer, settings) => withEngine(answer, { answer: "body", ...settings }, "/orders/{params.order}");
  const params = { order: 7 };

  it("gives its whole body, as of the moment of asking, and the record holds all of it", async () => {
    const { engine, gate } = await shop(() => {
      gate.now += 2000;
      return { ...order, state: "stale" };
    });
    expect(await gate.risk({ params })).toMatchObject({ value: { ...order, state: "stale" }, asOf: timestamp(NOW) });
    engine.answer = () => order.note;
    expect((await gate.risk({ params: { order: "a/b?c" } })).value).toBe(order.note);
    expect(engine.asked).toEqual(["/orders/7", "/orders/a%2Fb%3Fc"]);
  });

  it.each([
    ["bad-status", (_, response) => void response.writeHead(202).end("{}")],
    ["bad-status", (_, response) => void response.writeHead(404).end("{}")],
    ["malformed-answer", () => null],
  ])("gives no value after %s (%#)", async (reason, answer) => {
    const { gate } = await shop(answer);
    expect(await gate.risk({ params })).toMatchObject({ state: "not-established", reason });
  });

  it.each([{}, { order: ".." }, { order: ["7"] }, { order: null }])("is not asked about %j", async (params) => {
    const { engine, gate } = await shop(() => order);
    expect((await gate.risk({ params })).reason).toBe("blocked-by-own-policy");
    expect(engine.asked).toEqual([]);
  });

  it("gets a token from the environment, and is not asked without one", async () => {
    const { engine, gate } = await shop(({ headers }) => headers.authorization === "Bearer s3cret", {
      tokenEnv: "SHOP",
    });
    onTestFinished(() => vi.unstubAllEnvs());
    for (const unusable of [undefined, "", "s3\ncret"]) {
      vi.stubEnv("SHOP", unusable);
      expect(await gate.risk({ params })).toMatchObject({ state: "not-established", reason: "token-not-set" });
    }
    expect(engine.asked).toEqual([]);
    vi.stubEnv("SHOP", "s3cret\n");
    const input = await gate.risk({ params });
    expect(input.value).toBe(true);
    expect(JSON.stringify(input)).not.toContain("s3cret");
  });

  it("agrees with another that gives the same members in another order", async () => {
    const [east, west] = [await standIn(() => ({ a: 1, b: [2] })), await standIn(() => ({ b: [2], a: 1 }))];
    const authorities = { east: { url: east.url, answer: "body" }, west: { url: west.url, answer: "body" } };
    const gate = gateWith(authorities, { risk: asking("east", "west") });
    expect((await gate.risk()).value).toEqual({ a: 1, b: [2] });
    west.answer = () => ({ a: 1, b: [3] });
    expect((await gate.risk()).reason).toBe("authorities-disagree");
  });

  it("establishes nothing, derived signals included, with a value that does not fit the signal's type", async () => {
    const engine = await standIn(() => order);
    const definitions = {
      risk: { ...asking("engine"), fits: Array.isArray },
      any: { from: ["risk"], derive: () => 1 },
    };
    const signals = await gateWith({ engine: { url: engine.url, answer: "body" } }, definitions).resolve(["any"]);
    expect(signals.at(NOW).inputs.map(({ reason }) => reason)).toEqual(["source-not-established", "wrong-type"]);
  });
});

describe("the cache", () => {
  const reversible = true;

  it("is off unless the authority's settings ask for it", async () => {
    const { engine, gate } = await withEngine(() => said(0.1));
    await gate.risk({ reversible });
    engine.close();
    expect(await gate.risk({ reversible })).toMatchObject({ state: "not-established", reason: "unreachable" });
  });

  it("serves a reversible action, never a costly one, and keeps agents apart", async () => {
    const { engine, gate } = await withEngine(() => said(0.1), { cache: true });
    await gate.risk();
    engine.answer = () => said(0.9);
    expect((await gate.risk({ reversible })).value).toBe(0.1);
    expect((await gate.risk({ reversible, agent: "did:key:bob" })).value).toBe(0.9);
    expect((await gate.risk()).value).toBe(0.9);
    expect((await gate.risk({ reversible, operation: "invoice.read" })).value).toBe(0.9);
    expect(engine.asked).toHaveLength(3);
  });

  it.each([0, -200_000])("asks again after half the bound, for an answer aged %i ms", async (age) => {
    const { engine, gate } = await withEngine(() => said(0.1, age), { cache: true });
    await gate.risk({ reversible });
    engine.close();
    gate.now += 30_000;
    expect((await gate.risk({ reversible })).value).toBe(0.1);
    gate.now += 1;
    expect((await gate.risk({ reversible })).state).toBe("not-established");
  });

  it("forgets the last value once the authority is seen to fail", async () => {
    const { engine, gate } = await withEngine(() => said(0.1), { cache: true });
    await gate.risk();
    engine.close();
    expect((await gate.risk()).state).toBe("not-established");
    expect((await gate.risk({ reversible })).state).toBe("not-established");
  });
});

describe("an authority with a key", () => {
  const [key, otherKey] = [signerFromSeed(), signerFromSeed()];
  const signedBy = (signer, { headers, url }) =>
    withProof({ question: `http://${headers.host}${url}`, ...said(0.1) }, signer, { proofPurpose: "assertionMethod" });

  it("is believed when it signs the question with its answer", async () => {
    const { gate } = await withEngine((request) => signedBy(key, request), { did: key.did });
    expect((await gate.risk()).value).toBe(0.1);
  });

  it.each([
    ["unsigned", () => said(0.1)],
    ["signed by another", (request) => signedBy(otherKey, request)],
    ["altered", async (request) => ({ ...(await signedBy(key, request)), value: 0 })],
  ])("is not believed when the answer is %s", async (_, answer) => {
    const { gate } = await withEngine(answer, { did: key.did });
    expect(await gate.risk()).toMatchObject({ state: "not-established", reason: "unverifiable" });
  });

  it("cannot have its answer about one agent replayed for another", async () => {
    let first;
    const { gate } = await withEngine((request) => (first ??= signedBy(key, request)), { did: key.did });
    expect((await gate.risk()).value).toBe(0.1);
    expect((await gate.risk({ agent: "did:key:bob" })).reason).toBe("answers-another-question");
  });

  it("is not called unverifiable when its DID could not be resolved", async () => {
    const engine = await standIn((request) => signedBy(key, request));
    const offline = createKeyResolver({ key: () => Promise.reject(new Error("offline")) });
    const gate = gateWith({ engine: { url: engine.url, did: key.did } }, undefined, offline);
    expect((await gate.risk()).reason).toBe("key-not-established");
  });

  it("follows the key that another authority vouches for, and shares its uncertainty", async () => {
    const engine = await standIn((request) => signedBy(key, request));
    const directory = await standIn(() => said(key.did));
    const gate = gateWith({ engine: { url: engine.url, didFrom: "directory" }, directory: { url: directory.url } });
    expect((await gate.risk()).value).toBe(0.1);
    directory.answer = () => said(otherKey.did);
    expect((await gate.risk()).reason).toBe("unverifiable");
    directory.answer = () => said(key.did, 61_000);
    expect((await gate.risk()).state).toBe("stale");
    directory.answer = () => said(key.did, -300_001);
    expect((await gate.risk()).reason).toBe("as-of-after-decision");
    directory.close();
    expect((await gate.risk()).reason).toBe("key-not-established");
  });
});
