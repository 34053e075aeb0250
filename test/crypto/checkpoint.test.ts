import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { openCheckpoint, parseCheckpoint, signCheckpoint } from "../../src/crypto/checkpoint.js";
import { ed25519KeyOf } from "../../src/crypto/keys.js";
import { NoteError, openNote, signNote } from "../../src/crypto/signed-note.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { describeShared, sharedJson } from "../support/shared.js";
import { VERIFIERS } from "./verifiers.js";

/** Reads Go's `name+hash+key` form. */
function keyOf(text) {
  const [, name, key] = /^(?:PRIVATE\+KEY\+)?([^+]+)\+\w{8}\+(.+)$/.exec(text);
  return { name, publicKey: Buffer.from(key, "base64").subarray(1) };
}

describeShared("vectors/signed-note", "the signed-note vectors", () => {
  const { sign, verify, checkpoints, badCheckpointTexts } = sharedJson("vectors/signed-note/notes.json");

  it.each(sign)("are reproduced by our signer", async ({ skey, vkey, text, note }) => {
    expect(await signNote(text, keyOf(vkey), signerFromSeed(keyOf(skey).publicKey))).toBe(note);
  });

  it.each(badCheckpointTexts)("%j is no checkpoint", (text) => expect(() => parseCheckpoint(text)).toThrow(NoteError));

  describe.each(VERIFIERS)("under $name", ({ verifySignature }) => {
    it.each(verify)("$name", async ({ note, vkeys, valid }) => {
      // A note is opened with one key at a time, so an unrelated key stands for trusting none.
      for (const key of (vkeys.length > 0 ? vkeys : [checkpoints[0].vkey]).map(keyOf)) {
        const opened = openNote(note, key, verifySignature);
        if (valid) expect(await opened).toBe(`${note.split("\n\n")[0]}\n`);
        else await expect(opened).rejects.toThrow(NoteError);
      }
    });

    it.each(checkpoints)("$origin", async ({ vkey, note, origin, size, rootHashBase64 }) => {
      const root = Uint8Array.from(Buffer.from(rootHashBase64, "base64"));
      expect(parseCheckpoint(await openNote(note, keyOf(vkey), verifySignature))).toEqual({ origin, size, root });
    });
  });
});

it("a checkpoint's size is a plain, exact count, and its root a SHA-256 hash", () => {
  const root = `${"A".repeat(43)}=`;
  expect(parseCheckpoint(`log\n7\n${root}\nan extension\n`).size).toBe(7);
  for (const size of ["07", "-7", "7e1", "7 ", "9007199254740993"]) {
    expect(() => parseCheckpoint(`log\n${size}\n${root}\n`)).toThrow(NoteError);
  }
  expect(() => parseCheckpoint("log\n7\nAAAA\n")).toThrow(/SHA-256/);
});

describe.each(VERIFIERS)("a checkpoint, under $name,", ({ verifySignature }) => {
  const [gate, other] = [1, 2].map((byte) => signerFromSeed(new Uint8Array(32).fill(byte)));
  const heads = fc.record({ size: fc.maxSafeNat(), root: fc.uint8Array({ minLength: 32, maxLength: 32 }) });
  const open = (note) => openCheckpoint(note, gate.did, verifySignature);
  const HEAD = { size: 3, root: new Uint8Array(32) };

  it("reads back as signed, and not with any character changed", async () => {
    await fc.assert(
      fc.asyncProperty(heads, fc.nat(), fc.constantFrom(..."A0=\n —é"), async (head, position, character) => {
        const note = await signCheckpoint(head, gate);
        expect(await open(note)).toEqual(head);
        const changed = [...note].with(position % note.length, character).join("");
        if (changed !== note) await expect(open(changed)).rejects.toThrow(NoteError);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it("is untrusted from another gate, or signed for another ledger", async () => {
    const foreign = await signCheckpoint(HEAD, other);
    await expect(open(foreign)).rejects.toMatchObject({ code: "untrusted" });
    const key = { name: gate.did, publicKey: ed25519KeyOf(gate.did) };
    await expect(open(await signNote(`${foreign.split("\n\n")[0]}\n`, key, gate))).rejects.toThrow(/another ledger/);
  });

  it("may carry up to 100 signatures", async () => {
    const cosigned = async (times) => (await signCheckpoint(HEAD, gate)) + "— witness AAAAAAAA\n".repeat(times);
    expect(await open(await cosigned(99))).toEqual(HEAD);
    await expect(open(await cosigned(100))).rejects.toMatchObject({ code: "malformed" });
  });
});
