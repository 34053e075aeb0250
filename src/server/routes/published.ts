import { Router } from "express";
import { signedStatusList } from "../../admission/status-lists.js";
import { type Gate, policyUrl } from "../../gate/gate.js";
import { publish } from "../../policy/published.js";
import type { About } from "../../views/about.js";
import { countIn, missing } from "../http.js";

const PRINTABLE = /^[!-~]+$/;

/** What the gate says of itself to anyone. */
export function publishedRoutes(gate: Gate): Router {
  const { sql } = gate.ledger;
  return Router()
    .get("/.well-known/admission-gate", async (_request, response) => {
      const policies = (await gate.policies.list(sql)).map(({ terms: { id, version, title } }) => ({
        ...{ id, version, title },
        ref: policyUrl(gate, id, version),
      }));
      const keyHistory = gate.keys.changes.length > 0 ? gate.keys.changes : undefined;
      response.json({ did: gate.did, keyHistory, policies } satisfies About);
    })
    .get("/.well-known/jwks.json", (_request, response) => {
      response.json(gate.grants.jwks);
    })
    .get("/policies/:id/:version", async (request, response) => {
      const { id, version } = request.params;
      const held = PRINTABLE.test(id + version) ? await gate.policies.find(sql, { id, version }) : undefined;
      if (!held) throw missing("policy");
      const policy = { ...publish(held.terms, gate.grader.name, held.policy.marking), actions: held.policy.actions };
      response.vary("accept");
      if (request.accepts("json", "html") !== "html") return void response.json(policy);
      const { policyPage } = await import("../policy-page.js");
      response.type("html").send(policyPage(policy, gate.keys.first));
    })
    .get(["/status/:list", "/status/:list/suspension"], async ({ params, path, query }, response) => {
      const purpose = /\/suspension\/?$/i.test(path) ? "suspension" : "revocation";
      const number = countIn(params.list);
      const byCurrentKey = query.key === "current";
      const list = number && number < 2 ** 31 ? await signedStatusList(gate, number, purpose, byCurrentKey) : undefined;
      if (!list) throw missing("status list");
      response.set("cache-control", "no-store").json(list);
    });
}
