import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, HOUR, MINUTE } from "../../src/crypto/time.js";
import { MAX_BUNDLE_BYTES, PARTS, STEPS } from "../../src/evidence/bundle.js";
import { verify } from "../../src/evidence/verify.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";
import { changeKey, extended, gateKeyOf, offlineKey, rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";
import { cosigned, standInWitness } from "../support/witness.js";
import { forge } from "./dishonest-gate.js";

const witness = await standInWitness();
const gate = await TestGate.start({ settings: { witnesses: [witness.setting] } });
const bundleOf = ({ credentialId }, from = gate) => from.relyingParty.evidence(credentialId);
const admitted = await gate.admit();
const neighbour = await gate.admit();
await cosigned(gate, witness);
const bundle = await bundleOf(admitted);
const now = Date.parse(bundle.status.asOf);

const check = (evidence, options) => verify(evidence, { gate: gate.did, now, ...options });
const outcomeOf = async (evidence, options) => (await check(evidence, options)).outcome;
const namesIn = ({ checks }, state) => checks.filter((each) => each.state === state).map(({ name }) => name);

const at = (value, path) => path.reduce((parent, key) => parent[key], value);
const isContainer = (value) => typeof value === "object" && value !== null;
const pathsIn = (value, path = []) =>
  Object.entries(isContainer(value) ? value : {}).flatMap(([key, member]) => [
    [...path, key],
    ...pathsIn(member, [...path, key]),
  ]);

/** A copy with one member replaced or, by undefined, removed. */
function changed(original, path, value) {
  const copy = structuredClone(original);
  const parent = at(copy, path.slice(0, -1));
  if (value === undefined && Array.isArray(parent)) parent.splice(path.at(-1), 1);
  else Object.defineProperty(parent, path.at(-1), { value, enumerable: true });
  return copy;
}

const SEPARABLE = [...PARTS.map((part) => [part]), ...STEPS.map((step) => ["entries", step])];

describe("an honest bundle", () => {
  it("establishes every claim, and says who is admitted to what", async () => {
    const verification = await check(bundle, { policy: "treasury" });
    expect(namesIn(verification, "established")).toHaveLength(verification.checks.length);
    expect(verification).toMatchObject({
      outcome: "admitted",
      admission: {
        ...{ agent: admitted.agent, credentialId: admitted.credentialId, supervisor: gate.supervisor.did },
        ...{ policy: "treasury", tier: 2, scope: admitted.credential.credentialSubject.scope },
      },
    });
  });

  it("reads the same as text, as bytes, re-indented or with a byte order mark", async () => {
    const text = `\ufeff${JSON.stringify(bundle, null, "\t").replaceAll("\n", "\r\n")}`;
    for (const form of [text, Buffer.from(text)]) expect(await outcomeOf(form)).toBe("admitted");
  });

  it("is refuted for another gate, and for another policy", async () => {
    expect(await outcomeOf(bundle, { gate: signerFromSeed().did })).toBe("refuted");
    expect(namesIn(await check(bundle, { policy: "payments" }), "refuted")).toEqual(["policy"]);
  });

  it("is good for five minutes, unless the verifier says otherwise", async () => {
    expect(await outcomeOf(bundle, { now: now + 5 * MINUTE })).toBe("admitted");
    const stale = await check(bundle, { now: now + 5 * MINUTE + 1 });
    expect([stale.outcome, stale.admission, namesIn(stale, "unknown")]).toEqual(["unknown", undefined, ["freshness"]]);
    expect(await outcomeOf(bundle, { now: now + HOUR, maxAge: HOUR })).toBe("admitted");
  });

  it("is not called forged by a verifier whose clock is behind", async () => {
    const verification = await check(bundle, { now: now - HOUR });
    expect([verification.outcome, namesIn(verification, "unknown")]).toEqual(["unknown", ["validity", "freshness"]]);
  });

  it("is refuted once expired, revoked or replaced, however stale its status", async () => {
    expect(namesIn(await check(bundle, { now: now + 30 * DAY }), "refuted")).toEqual(["validity"]);
    const [revoked, replaced] = [await gate.admit(), await gate.admit()];
    await gate.supervisor.revoke(revoked, "It strayed.");
    await gate.admit({ agent: replaced.client });
    for (const ended of [revoked, replaced]) {
      const verification = await check(await bundleOf(ended), { now: now + DAY });
      expect([verification.outcome, namesIn(verification, "refuted")]).toEqual(["refuted", ["standing"]]);
    }
  });

  it("is refuted for a sandboxed agent", async () => {
    const sandboxed = await bundleOf(await gate.admit({ answer: wrongOn(HELD_OUT) }));
    expect(namesIn(await check(sandboxed), "refuted")).toEqual(["verdict", "standing"]);
  });
});

const nearMiss = (value) => {
  if (typeof value === "boolean") return fc.constant(!value);
  if (typeof value === "number") return fc.constantFrom(value + 1, value - 1, String(value));
  if (typeof value !== "string") return fc.constant([value]);
  const edits = fc.tuple(fc.nat(value.length - 1), fc.constantFrom(..."aB2 \n"));
  return edits.map(([i, letter]) => value.slice(0, i) + letter + value.slice(i + 1));
};

describe("a changed bundle", () => {
  it("is refuted, whichever field is changed", async () => {
    const paths = pathsIn(bundle);
    expect(paths.length).toBeGreaterThan(150);
    expect(paths).toContainEqual(["status", "witnessed", "0", "checkpoint"]);
    expect(paths).toContainEqual(["status", "approval", "proof", "proofValue"]);
    for (const [seed, path] of paths.entries()) {
      const original = at(bundle, path);
      const isObject = (value) => isContainer(value) && !Array.isArray(value);
      const values = fc
        .oneof({ arbitrary: nearMiss(original), weight: 3 }, fc.json({ maxDepth: 1 }).map(JSON.parse))
        // An empty object for the entries only removes them.
        .filter(
          (value) => JSON.stringify(value) !== JSON.stringify(original) && !(isObject(value) && path.length === 1),
        );
      const refuted = async (value) => {
        expect(await outcomeOf(changed(bundle, path, value)), path.join(".")).toBe("refuted");
      };
      await fc.assert(fc.asyncProperty(values, refuted), { seed, numRuns: 2 });
    }
  });

  it("is refuted when any field of the supervisor's statement is changed, though the gate signs the status again", async () => {
    for (const [seed, path] of pathsIn(bundle.status.approval, ["approval"]).entries()) {
      const original = at(bundle.status, path);
      const refuted = async (value) => {
        const status = await withProof(changed(bundle.status, path, value), gate.inner.signer, {
          proofPurpose: "assertionMethod",
        });
        expect(namesIn(await check({ ...bundle, status }), "refuted"), path.join(".")).toEqual(["approval"]);
      };
      const values = nearMiss(original).filter((value) => value !== original);
      await fc.assert(fc.asyncProperty(values, refuted), { seed, numRuns: 2 });
    }
  });

  it("is refuted when a field is removed, but only unknown when a whole part is", async () => {
    for (const path of pathsIn(bundle)) {
      const expected = SEPARABLE.some((part) => part.join() === path.join()) ? "unknown" : "refuted";
      expect(await outcomeOf(changed(bundle, path, undefined)), path.join(".")).toBe(expected);
    }
  });

  it.each(["note", "__proto__"])("is refuted wherever the member %s is added", async (name) => {
    for (const path of [[], ...pathsIn(bundle)]) {
      const parent = at(bundle, path);
      if (!isContainer(parent)) continue;
      const added = changed(bundle, [...path, Array.isArray(parent) ? parent.length : name], "trusted");
      expect(await outcomeOf(added), path.join(".")).toBe("refuted");
    }
  });

  it("is refuted when its checkpoint gains a signature line", async () => {
    const checkpoint = `${bundle.checkpoint}— witness ${Buffer.alloc(68).toString("base64")}\n`;
    expect(namesIn(await check({ ...bundle, checkpoint }), "refuted")).toEqual(["status"]);
  });

  it("is refuted even though another part is absent", async () => {
    const altered = changed(bundle, ["entries", "understanding", "entry", "score"], 0.99);
    for (const path of [["status"], ["credential"], ["policy"], ["entries", "application"]])
      expect(await outcomeOf(changed(altered, path, undefined))).toBe("refuted");
  });

  it("is refuted with any part of another application's, though it is under the same checkpoint", async () => {
    const [ours, theirs] = [await bundleOf(admitted), await bundleOf(neighbour)];
    expect(theirs.checkpoint).toBe(ours.checkpoint);
    for (const path of SEPARABLE.filter(([part]) => ["credential", "entries", "status"].includes(part))) {
      const verification = await check(changed(ours, path, at(theirs, path)), { now: gate.clock() });
      expect(namesIn(verification, "refuted"), path.join(".")).toContain(path[0] === "status" ? "status" : "entries");
    }
  });

  it("is refuted with one gate's entry in the other's place", async () => {
    const twice = changed(bundle, ["entries", "approval"], bundle.entries.understanding);
    expect(namesIn(await check(twice), "refuted")).toEqual(["ledger"]);
  });

  it("is refuted with any part of another gate's, for the same agent", async () => {
    const other = await TestGate.start();
    const theirs = await bundleOf(
      await other.admit({ agent: other.newAgent(admitted.client.connection.signer) }),
      other,
    );
    for (const path of SEPARABLE)
      expect(await outcomeOf(changed(bundle, path, at(theirs, path))), path.join(".")).toBe("refuted");
  });
});

describe("a bundle from a gate whose key was rotated", async () => {
  const rotated = await TestGate.start();
  const [earlier, next, old] = [await rotated.admit(), await offlineKey(), await gateKeyOf(rotated)];
  const before = await bundleOf(earlier, rotated);
  const { keyHistory: committed } = await changeKey(rotated, "commit", next.did);
  const { keyHistory } = await rotate(rotated, "--to", next.file);
  const [after, later] = [await bundleOf(earlier, rotated), await bundleOf(await rotated.admit(), rotated)];
  const options = { gate: old.did, now: Date.parse(later.status.asOf), supervisor: rotated.supervisor.did };
  const signedAs = async (signer, from, changes) => ({
    ...from,
    status: await withProof({ ...from.status, ...changes }, signer, { proofPurpose: "assertionMethod" }),
  });

  it("holds from the first DID or the new one, for credentials from either key", async () => {
    for (const each of [after, later]) {
      for (const did of [old.did, next.did])
        expect(await check(each, { ...options, gate: did })).toMatchObject({ outcome: "admitted", keyHistory });
      expect(await outcomeOf(each, { ...options, gate: gate.did })).toBe("refuted");
    }
    expect(await outcomeOf(before, options)).toBe("admitted");
    expect(await outcomeOf(changed(later, ["status"], undefined), options)).toBe("unknown");
  });

  it("is refuted when any field of its key history is changed or removed, though the status is signed again", async () => {
    for (const [seed, path] of pathsIn(keyHistory, ["keyHistory"]).entries()) {
      const original = at(after.status, path);
      const [value] = fc.sample(
        nearMiss(original).filter((value) => value !== original),
        { seed, numRuns: 1 },
      );
      for (const status of [changed(after.status, path, value), changed(after.status, path, undefined)]) {
        const edited = await signedAs(next.signer, { ...after, status: JSON.parse(JSON.stringify(status)) });
        expect(await outcomeOf(edited, options), path.join(".")).toBe("refuted");
      }
    }
  });

  it("is not admitted on the old key's status, once the succession has been seen", async () => {
    const { asOf } = later.status;
    const [stale, postdated] = [before, await signedAs(old, before, { asOf })];
    expect(await outcomeOf(postdated, options)).toBe("admitted");
    expect(namesIn(await check(postdated, { ...options, keyHistory }), "refuted")).toEqual(["status"]);
    expect(namesIn(await check(await signedAs(old, after, { asOf }), options), "refuted")).toEqual(["status"]);
    expect(await outcomeOf(stale, { ...options, keyHistory })).toBe("unknown");
  });

  it("is refuted with entries that the old key signed past its term", async () => {
    const [, size, root] = later.checkpoint.split("\n");
    const checkpoint = await signCheckpoint({ size: Number(size), root: Buffer.from(root, "base64") }, old);
    expect(namesIn(await check({ ...later, checkpoint }, options), "refuted")).toContain("ledger");
  });

  it("is refuted with a thief's successor, by a verifier that has seen the commitment", async () => {
    const thief = signerFromSeed();
    const stolen = await signedAs(thief, before, { keyHistory: await extended([], old, thief) });
    expect(await outcomeOf(stolen, options)).toBe("admitted");
    expect(namesIn(await check(stolen, { ...options, keyHistory: committed }), "refuted")).toEqual(["keys"]);
  });

  it("is remembered by the command, in the file that it is given", async () => {
    const [file, kept] = [join(scratch(), "bundle.json"), join(scratch(), "keys.json")];
    const statusOf = async (each) => {
      writeFileSync(file, JSON.stringify(each));
      return (await cli(["verify", file, "--gate", old.did, "--max-age", "1h", "--key-history", kept])).status;
    };
    expect([await statusOf(before), await statusOf(after), await statusOf(before)]).toEqual([0, 0, 3]);
    writeFileSync(kept, `\ufeff${readFileSync(kept, "utf8").replaceAll("\n", "\r\n")}`);
    expect(await statusOf(after)).toBe(0);
    writeFileSync(kept, "[{}]");
    expect(await statusOf(after)).toBe(2);
  });
});

describe("a gate that signs what it should not", () => {
  const signers = { gate: gate.inner.signer, agent: admitted.client.connection.signer };

  it("is believed when all that it signs agrees", async () => {
    expect(await outcomeOf(await forge(bundle, signers))).toBe("admitted");
  });

  it.each([
    ["a failed exam", { understanding: { passed: false } }, "gates"],
    ["a denial", { approval: { passed: false } }, "gates"],
    ["an approval of another result", { approval: { understanding: "0".repeat(64) } }, "gates"],
    ["an approval before the exam", { approval: { index: 1 }, understanding: { index: 2 } }, "gates"],
    ["an approval by the agent", { approval: { supervisor: admitted.agent } }, "gates"],
    ["an approval by itself", { approval: { supervisor: gate.did } }, "gates"],
    ["an issuance on other results", { issuance: { gates: {} } }, "gates"],
    ["another agent's exam", { understanding: { agent: neighbour.agent } }, "entries"],
    ["an exam under another policy", { application: { policy: { digest: "0" } } }, "entries"],
    ["an issuance of another credential", { issuance: { credentialId: neighbour.credentialId } }, "entries"],
    ["an accountable party that never vouched", { subject: { accountable: [neighbour.agent] } }, "entries"],
    ["a lowered threshold", { understanding: { threshold: 0.5 } }, "score"],
    ["a pass under the threshold", { understanding: { score: 0.6 } }, "score"],
    ["a tier above the score", { understanding: { score: 0.8 } }, "tier"],
    ["a scope beyond the tier", { subject: { scope: ["*"] } }, "tier"],
    ["an admission on an adverse verdict", { issuance: { verdict: "failedHeldOut" } }, "tier"],
    ["a longer life than the policy's", { credential: { validUntil: "2999-01-01T00:00:00Z" } }, "validity"],
    ["a score that is no number", { understanding: { score: "1" } }, "ledger"],
    ["a status with no time", { status: { asOf: "now" } }, "status"],
  ])("is caught with %s", async (_, lies, claim) => {
    expect(namesIn(await check(await forge(bundle, signers, lies)), "refuted")[0]).toBe(claim);
  });

  it("cannot sign for the agent", async () => {
    const forged = await forge(bundle, { ...signers, agent: { ...signers.agent, sign: signers.gate.sign } });
    expect(namesIn(await check(forged), "refuted")).toEqual(["signatures"]);
  });
});

describe("what cannot be verified at all", () => {
  it.each([
    ["nothing", undefined, "not JSON"],
    ["prose", "Admitted, honestly.", "not JSON"],
    ["a list", [bundle], "not a JSON object"],
    ["an empty object", {}, "members are"],
    ["a bare credential", bundle.credential, "members are"],
    ["a repeated member", JSON.stringify(bundle).replace("{", '{"supervisor":"x",'), "repeats"],
    ["deep nesting", `{"credential":${"[".repeat(5000)}${"]".repeat(5000)}}`, "nested"],
    ["too much", " ".repeat(MAX_BUNDLE_BYTES + 1), "over"],
  ])("gets a message for %s", async (_, input, message) => {
    await expect(check(input)).rejects.toMatchObject({ code: "notABundle", message: expect.stringContaining(message) });
  });

  it.each([{ gate: undefined }, { gate: gate.did.slice(0, -1) }, { maxAge: "5m" }, { now: Number.NaN }])(
    "refuses the options %o",
    (options) => expect(check(bundle, options)).rejects.toMatchObject({ code: "usage" }),
  );
});
