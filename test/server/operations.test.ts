import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, test, vi } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { TASKS } from "../../src/protocol/catalogue.js";
import { auditInBackground } from "../../src/server/background-audit.js";
import { refused, TestGate } from "../support/gate.js";

async function metricsOf({ url }) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n").filter((line) => /^\w/.test(line));
  return Object.fromEntries(
    lines.map((line) => line.replace("admission_gate_", "").split(" ")).map(([name, value]) => [name, +value]),
  );
}

async function readiness({ url }) {
  const response = await fetch(`${url}/readyz`);
  return [response.status, (await response.json()).reason];
}

describe("/metrics", () => {
  test("tells a refusal from an evaluation that could not be completed", async () => {
    const gate = await TestGate.start();
    const { agent } = await gate.admit();
    gate.risk.answer = () => undefined;
    for (const operation of ["invoice.read", "vault.open", "wire.send"])
      await gate.relyingParty.decide({ agent, operation });
    await refused(gate.relyingParty.status({ agent: gate.did }), "agent-admission/status:unknownAgent");
    expect(await metricsOf(gate)).toMatchObject({
      'tasks_total{task="decide",result="ok",code=""}': 1,
      'tasks_total{task="decide",result="refused",code=""}': 1,
      'tasks_total{task="decide",result="incomplete",code=""}': 1,
      'tasks_total{task="status",result="refused",code="agent-admission/status:unknownAgent"}': 1,
      'decisions_total{outcome="DENY",evaluation="complete"}': 1,
      'decisions_total{outcome="DEGRADE",evaluation="incomplete"}': 1,
      'task_duration_seconds_count{task="decide"}': 3,
      ledger_entries: await gate.size(),
    });
  });

  test("counts CPU, memory, finished audits and requests turned away", async () => {
    const gate = await TestGate.start({ settings: { rateLimit: { perKey: 1 } } });
    await vi.waitFor(async () => expect((await metricsOf(gate)).audits_total).toBe(1));
    const before = await metricsOf(gate);
    await auditInBackground(gate.inner);
    await refused(gate.answered(), "unavailable");
    const after = await metricsOf(gate);
    expect(after).toMatchObject({ audits_total: 2, 'turned_away_total{reason="rateLimited"}': 1 });
    const { user, system } = process.cpuUsage();
    expect(after.process_cpu_seconds_total).toBeGreaterThan(before.process_cpu_seconds_total);
    expect(after.process_cpu_seconds_total).toBeLessThan((user + system) / 1e6);
    expect(after.process_resident_memory_bytes).toBeGreaterThan(1e7);
  });

  test("gains no series from what callers choose to send", async () => {
    const gate = await TestGate.start();
    const seriesAfter = async (name) => {
      await gate.post(
        await gate.document(signerFromSeed(), "status", {}, { type: `https://example.com/spec/${name}/0.1` }),
      );
      await fetch(`${gate.url}/${name}`);
      return Object.keys(await metricsOf(gate));
    };
    expect(await seriesAfter("one")).toEqual(await seriesAfter("two"));
  });
});

describe("/readyz", () => {
  test("is false from when an audit finds a fault", async () => {
    const gate = await TestGate.start();
    expect(await readiness(gate)).toEqual([200, undefined]);
    await gate.db.updateTable("entries").set({ detail: "{}" }).execute();
    await auditInBackground(gate.inner);
    expect(await readiness(gate)).toEqual([503, "ledgerFault"]);
    expect((await metricsOf(gate)).ledger_fault).toBe(1);
  });

  test("is false when the database fails or hangs, while /healthz and /metrics still answer", async () => {
    const gate = await TestGate.start();
    vi.spyOn(gate.inner.ledger, "head").mockReturnValueOnce(new Promise(() => {}));
    expect(await readiness(gate)).toEqual([503, "databaseUnreachable"]);
    await gate.inner.store.reads.db.destroy();
    expect(await readiness(gate)).toEqual([503, "databaseUnreachable"]);
    expect((await fetch(`${gate.url}/healthz`)).status).toBe(200);
    expect((await metricsOf(gate)).ledger_readable).toBe(0);
  });
});

describe("/openapi.json", () => {
  async function described(gate) {
    const api = await (await fetch(`${gate.url}/openapi.json`)).json();
    const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(api, "api");
    const errorsIn = (value, ...path) => {
      const validate = ajv.getSchema(
        `api#/${path.map((step) => encodeURIComponent(String(step).replaceAll("/", "~1"))).join("/")}`,
      );
      return validate(value) ? null : validate.errors;
    };
    return { api, errorsIn };
  }
  const JSON_SCHEMA = ["content", "application/json", "schema"];

  test("is valid OpenAPI, and has every task", async () => {
    const { api } = await described(await TestGate.start());
    expect(await new Validator().validate(structuredClone(api))).toEqual({ valid: true });
    const { schemas } = api.components;
    const types = schemas.TaskRequest.oneOf.map(({ $ref }) => schemas[$ref.split("/").at(-1)].properties.type.const);
    expect(types).toEqual(Object.values(TASKS).map(({ type }) => type));
  });

  test("describes what a real ceremony sends and receives", async () => {
    const gate = await TestGate.start();
    const { errorsIn } = await described(gate);
    const [realFetch, exchanges] = [fetch, []];
    const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
      const response = await realFetch(url, init);
      if (url === `${gate.url}/trust-tasks`)
        exchanges.push([init.body, response.status, await response.clone().text()]);
      return response;
    });
    const { agent } = await gate.admit();
    await gate.relyingParty.decide({ agent, operation: "invoice.read" });
    await gate.relyingParty.status({ agent: gate.did }).catch(() => {});
    spy.mockRestore();

    const post = ["paths", "/trust-tasks", "post"];
    expect(exchanges).toHaveLength(8);
    for (const [sent, status, reply] of exchanges) {
      expect(errorsIn(JSON.parse(sent), ...post, "requestBody", ...JSON_SCHEMA)).toBeNull();
      expect(
        errorsIn({ ...JSON.parse(sent), payload: { stray: 1 } }, ...post, "requestBody", ...JSON_SCHEMA),
      ).not.toBeNull();
      if (reply)
        expect(
          errorsIn(JSON.parse(reply), ...post, "responses", status === 200 ? 200 : "default", ...JSON_SCHEMA),
        ).toBeNull();
    }
  });

  test("describes what every read gives", async () => {
    const gate = await TestGate.start();
    const { api, errorsIn } = await described(gate);
    const { agent, credentialId } = await gate.admit();
    const { evidenceDigest: digest } = await gate.relyingParty.decide({ agent, operation: "invoice.read" });
    const values = { id: "treasury", version: "1.0", list: 1, credentialId, digest };
    for (const [path, { get }] of Object.entries(api.paths)) {
      if (!get?.responses[200].content["application/json"]) continue;
      const response = await fetch(`${gate.url}${path.replace(/{(\w+)}/g, (_, name) => values[name])}?from=1&to=2`);
      expect(errorsIn(await response.json(), "paths", path, "get", "responses", 200, ...JSON_SCHEMA), path).toBeNull();
    }
  });
});
