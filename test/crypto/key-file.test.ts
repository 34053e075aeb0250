import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { createKeyFile, readKeyFile, readSeed } from "../../src/crypto/key-file.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { scratch } from "../support/scratch.js";

async function newKey() {
  const path = join(scratch(), "keys", "agent.json");
  const { did } = await createKeyFile(path);
  return { path, did, text: readFileSync(path, "utf8") };
}

describe("a key file", () => {
  it("is for its owner only, and reads back as the same key", async () => {
    const { path, did } = await newKey();
    expect([path, dirname(path)].map((made) => statSync(made).mode & 0o777)).toEqual([0o600, 0o700]);
    expect((await readKeyFile(path)).did).toBe(did);
  });

  it("signs as libsodium does with the same seed", async () => {
    const { path } = await newKey();
    const shown = ({ did, keyId, sign }) => [did, keyId, sign(Buffer.from("message"))];
    expect(shown(await readKeyFile(path))).toEqual(shown(signerFromSeed(await readSeed(path))));
  });

  it("is never overwritten", async () => {
    const { path, text } = await newKey();
    await expect(createKeyFile(path)).rejects.toMatchObject({ code: "keyExists" });
    expect(readFileSync(path, "utf8")).toBe(text);
  });

  it("survives a BOM and CRLF", async () => {
    const { path, did, text } = await newKey();
    writeFileSync(path, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    expect((await readKeyFile(path)).did).toBe(did);
  });

  it("says how to make one when it is missing", async () => {
    const missing = readKeyFile(join(scratch(), "none.json"));
    await expect(missing).rejects.toMatchObject({ code: "keyMissing", message: expect.stringContaining("keygen") });
  });

  it.each([
    ["cut short", (text) => text.slice(0, -4)],
    ["null", () => "null"],
    ["without its secret", (text) => text.replace("secretKeyMultibase", "other")],
    ["mistyped in its secret", (text) => text.replace(/.(?="\s*}\s*$)/, (last) => (last === "a" ? "b" : "a"))],
  ])("is refused when %s, without showing the secret", async (_, damage) => {
    const { path, text } = await newKey();
    writeFileSync(path, damage(text));
    const error = await readKeyFile(path).catch((error) => error);
    expect(error.code).toBe("keyUnreadable");
    expect(error.message).not.toContain(JSON.parse(text).secretKeyMultibase.slice(0, 20));
  });
});
