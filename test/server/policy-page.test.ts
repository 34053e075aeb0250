import { expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { policyPage } from "../../src/server/policy-page.js";
import { TestGate } from "../support/gate.js";

const gate = await TestGate.start({ policy: { respondWithin: "90m" } });
const get = (accept) => fetch(`${gate.url}/policies/treasury/1.0`, { headers: { accept } });

it.each([
  ["*/*", "application/json"],
  ["application/json, text/html", "application/json"],
  ["text/plain", "application/json"],
  ["text/html,application/xhtml+xml,*/*;q=0.8", "text/html"],
])("answers %s with %s", async (accept, type) => {
  const { headers } = await get(accept);
  expect([headers.get("content-type").split(";")[0], headers.get("vary").toLowerCase()]).toEqual([type, "accept"]);
});

it("lists the actions outside the terms that the digest covers", async () => {
  const { actions, marking: _, ...terms } = await (await get("application/json")).json();
  const { ref, policy } = await gate.inner.policies.current(gate.inner.ledger.sql, "treasury");
  expect(actions).toEqual(policy.actions);
  expect(Object.keys(actions)).not.toEqual([]);
  expect(digest(terms)).toBe(ref.digest);
});

it("shows the title once and durations exactly, and no scenario or rule", async () => {
  const page = await (await get("text/html")).text();
  expect(page.match(/<h1>.*/g)).toEqual(["<h1>Treasury rules</h1>"]);
  expect(page).toContain("90 minutes");
  expect(page).not.toMatch(/A buyer|params\.|retention/);
});

it("renders Markdown, but no HTML, image, script link or hidden character", async () => {
  const text = "## Limits\n<b onclick=x>a</b> ![a](http://127.0.0.1/a.png) [a](javascript:alert(1)) \u202e";
  const requires = [{ type: "<i>Operator", issuers: ["did:<u>"] }];
  const page = policyPage({ ...(await (await get("*/*")).json()), text, requires }, gate.did);
  expect(page).toContain("<h2>Limits</h2>");
  expect(page).toContain("&lt;U+202E&gt;");
  expect(page).toContain("&lt;i&gt;Operator");
  expect(page).not.toMatch(/<b |<img|href="javascript|<u>|\u202e/);
});
