import { expect, it } from "vitest";
import { verifierKey } from "../../../src/crypto/signed-note.js";
import { witnessesSettings } from "../../../src/gate/witnesses/settings.js";
import { witnessKey } from "../../support/witness.js";

const { key } = witnessKey();
const url = "https://witness.example.com/v1";

it.each(["", "/", "/add-checkpoint"])("takes a URL that ends in %o", (end) => {
  expect(witnessesSettings.parse([{ url: url + end, key: ` ${key}\n` }])).toEqual([{ url, key }]);
});

it.each([
  ["a key that is cut short", [{ url, key: key.slice(0, -3) }], "whole verifier key"],
  ["a key under another name", [{ url, key: `x${key}` }], "does not match"],
  ["a log's key", [{ url, key: verifierKey({ name: "log", publicKey: new Uint8Array(32) }) }], "is a log's key"],
  ["a query", [{ url: `${url}?token=1`, key }], "no query"],
  ["one witness twice", Array(2).fill({ url, key }), "listed twice"],
  ["too many", Array.from({ length: 33 }, () => ({ url, key: witnessKey().key })), "at most 32"],
])("refuses %s", (_, list, message) => {
  expect(witnessesSettings.safeParse(list).error.issues[0].message).toContain(message);
});
