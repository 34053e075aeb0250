import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { authoritiesSettings } from "../../src/signals/settings.js";
import { fillTemplate } from "../../src/signals/url-template.js";

const url = "https://risk.example.com/score?agent={agent}";
const plain = "http://risk.example.com/{agent}";

function problems(settings) {
  const { error } = authoritiesSettings.safeParse(settings);
  return error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
}

describe("the authorities' settings", () => {
  it("default to a running system and three seconds, or to no authorities", () => {
    expect(authoritiesSettings.parse({ a: { url } })).toEqual({ a: { url, rank: "system", timeout: 3000 } });
    expect([null, undefined].map((empty) => authoritiesSettings.parse(empty))).toEqual([{}, {}]);
  });

  it("take a rank in any letter case", () => {
    expect(authoritiesSettings.parse({ a: { url, rank: "Document" } }).a.rank).toBe("document");
  });

  it("allow plain HTTP on loopback, or with a key", () => {
    const settings = {
      a: { url: "http://[::1]:8080/" },
      b: { url: plain, did: "did:key:z6Mk" },
      c: { url: plain, didFrom: "b" },
    };
    expect(problems(settings)).toBeUndefined();
  });

  it.each([
    [{ url: plain }, /^a\.url: .*needs https/],
    [{ url: "https://{agent}.example.com/" }, /^a\.url: .*only in its path/],
    [{ url: "https://example.com{target}" }, /^a\.url: .*only in its path/],
    [{ url: "https:///{target}" }, /^a\.url: must be an http/],
    [{ url: "https://example.com/{Agent}" }, /^a\.url: has \{Agent\}, but/],
    [{ url: "https://example.com/{agent" }, /^a\.url: has \{agent, but/],
    [{ url: "https://example.com/a/../{agent}" }, /^a\.url: .*"\.\."/],
    [{ url: "https://me:secret@example.com/" }, /^a\.url: .*password/],
    [{ url: "example.com/score" }, /^a\.url: must be an http/],
    [{ url, timeout: 3 }, /^a\.timeout: must be a duration/],
    [{ url, timeout: "0s" }, /^a\.timeout: must be a duration/],
    [{ url, timeout: "2h" }, /^a\.timeout: must be a duration/],
    [{ url, rank: "artifact" }, /^a\.rank: .*artefact/],
    [{ url, did: "z6Mk" }, /^a\.did: must be a DID/],
    [{ url: "https://example.com/{params}" }, /^a\.url: has \{params\}, but .*\{params\.NAME\}/],
    [{ url, answer: "json" }, /^a\.answer: /],
    [{ url, answer: "body", didFrom: "root" }, /^a\.answer: .*signed/],
    [{ url, tokenEnv: "sk-live-1" }, /^a\.tokenEnv: .*not the token itself$/],
    [{ url: plain, did: "did:key:z6Mk", tokenEnv: "TOKEN" }, /^a\.tokenEnv: needs an https url/],
    [{ url, timout: "3s" }, /^a: .*timout/],
    [{ url, did: "did:key:z6Mk", didFrom: "root" }, /^a\.didFrom: .*one root/],
    [{ url, didFrom: "toString" }, /^a\.didFrom: .*not one of the authorities/],
    [{ url, didFrom: "wiki" }, /^a\.didFrom: .*too low/],
  ])("refuse %j", (a, message) => {
    expect(problems({ a, root: { url }, wiki: { url, rank: "document" } })).toMatch(message);
  });

  it("refuse a chain with no root", () => {
    expect(problems({ a: { url, didFrom: "b" }, b: { url, didFrom: "a" } })).toMatch(/^a\.didFrom: .*a → b → a/);
  });
});

it("a placeholder's value arrives as itself, in its own place, or nothing is asked", () => {
  const awkward = fc.string({ unit: fc.constantFrom(..."./\\?#&=@%2e {}é", "{agent}"), minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(awkward, awkward, (target, agent) => {
      const filled = fillTemplate("https://example.com/targets/{target}/risk?agent={agent}", { target, agent });
      if (!filled) return void expect(target).toContain(".");
      const { host, pathname, searchParams } = new URL(filled);
      expect([host, pathname.split("/").map(decodeURIComponent), [...searchParams]]).toEqual([
        "example.com",
        ["", "targets", target, "risk"],
        [["agent", agent]],
      ]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
