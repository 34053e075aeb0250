import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/server/home.js";
import { scratch } from "../support/scratch.js";

function read(text) {
  const home = scratch();
  writeFileSync(join(home, "gate.yaml"), text);
  return readSettings(home);
}

const DEFAULTS = {
  perAddress: 6000,
  perKey: 3000,
  perSupervisor: 6000,
  perRelyingParty: 120_000,
  bytesPerAddress: 12_288_000,
  bytesPerKey: 6_144_000,
  bytesPerRelyingParty: 245_760_000,
};

test.each([
  ["", DEFAULTS],
  ["rateLimit:", DEFAULTS],
  ["rateLimit: true", DEFAULTS],
  ["\ufeffrateLimit:\r\n\r\n  perKey: 5\r\n", { ...DEFAULTS, perKey: 5, bytesPerKey: 1_048_576 }],
  ["rateLimit: { bytesPerKey: 2000000 }", { ...DEFAULTS, bytesPerKey: 2_000_000 }],
  ["rateLimit: False", undefined],
])("%j gives its rate limits", async (text, limits) => {
  expect((await read(text)).rateLimit).toEqual(limits);
});

test.each([
  ["supervisors: [", /gate\.yaml:1: /],
  ["rateLimit: off", /rateLimit must be true, false, or limits/],
  ["rateLimit: { perKey: 0 }", /rateLimit\.perKey must be a whole number/],
  ["rateLimit: { bytesPerKey: 4MB }", /bytesPerKey must be a whole number of bytes/],
  ["rateLimit: { perkey: 5 }", /did you mean "perKey"/],
  ["trustProxy: [proxy.example.com]", /must be an IP address/],
  ["trustProxy: [0.0.0.0/0]", /anyone choose their own address/],
  ["webhooks: [{ url: 'https://a.example' }]", /name/],
  ["relyingParties: [{ did: 'did:web:a.example', subjects: { bot: bot-1 } }]", /subjects\.bot must be a DID/],
  ["relyingParties: [{ did: 'did:web:a', subjects: { 'did:web:b': 'did:web:c' } }]", /must give each name its DID/],
  ["webhooks: [{ name: a }]", /needs either url or urlEnv/],
  ["webhook: { url: 'https://a.example', urlEnv: URL }", /and not both/],
  ["webhooks: [{ name: a, urlEnv: A }, { name: a, urlEnv: B }]", /name is listed twice/],
  ["webhooks: [{ name: a, urlEnv: A, events: [revoke] }]", /revoked/],
  ["webhooks: [{ name: a, urlEnv: A, events: [] }]", /must name an event/],
  ["webhooks: [{ name: a, urlEnv: A, secretEnv: whsec_abcd }]", /variable, not the secret/],
])("%j is refused with its cause", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(cause);
});

test("the deployment example's settings load", async () => {
  const settings = await readSettings(join(import.meta.dirname, "../../examples/deploy/home"));
  expect(settings).toMatchObject({ database: "postgres://gate@database/gate", supervisors: [] });
});
