import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { AgentClient } from "../../src/client/agent.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { digest } from "../../src/crypto/digest.js";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { openRecord } from "../../src/ledger/records.js";
import { TASKS } from "../../src/protocol/catalogue.js";
import { newStamp, signDocument } from "../../src/protocol/document.js";
import { startGate } from "../../src/server/start.js";
import { afterFile } from "./cleanup.js";
import { newPostgresDatabase, onPostgres } from "./database.js";
import { scratch } from "./scratch.js";
import { standIn } from "./stand-in.js";
import { itemOf, outcomeOf, reckless, right } from "./treasury.js";

const TREASURY = new URL("../fixtures/policies/treasury/", import.meta.url);

/** Expects a task to be refused with this code, and returns the error. */
export async function refused(promise, code) {
  const error = await promise.then(
    () => ({ code: "(it succeeded)" }),
    (thrown) => thrown,
  );
  expect(error.code, error.message).toBe(code);
  return error;
}

/** A real gate on loopback, in this process, under the treasury policy, with a clock that tests can move. */
export class TestGate {
  home = scratch();
  /** Parsed log lines. */
  logs = [];
  offset = 0;
  clock = () => (this.stoppedAt ?? Date.now()) + this.offset;

  /** `settings` go into gate.yaml and `policy` over the policy's keys. Other options go to `startGate`. */
  static async start(options = {}) {
    return (await TestGate.prepare(options)).serve();
  }

  /** Writes the home without serving it. */
  static async prepare({ settings, policy, ...options } = {}) {
    const gate = new TestGate();
    gate.options = options;
    gate.supervisorKey = join(gate.home, "keys/supervisor.json");
    gate.supervisorSigner = await createKeyFile(gate.supervisorKey);
    gate.relyingPartyKey = join(gate.home, "keys/relying-party.json");
    gate.relyingPartySigner = await createKeyFile(gate.relyingPartyKey);
    gate.risk = await standIn(() => ({ value: 0.1, asOf: new Date(gate.clock()).toISOString() }));
    gate.writeSettings({
      supervisors: [{ did: gate.supervisorSigner.did, name: "Supervisor" }],
      relyingParties: [{ did: gate.relyingPartySigner.did, name: "Relying party" }],
      authorities: { "risk-engine": { url: `${gate.risk.url}/?agent={agent}` } },
      rateLimit: false,
      ...(onPostgres && { database: await newPostgresDatabase() }),
      ...settings,
    });
    gate.writePolicy(policy);
    return gate;
  }

  writeSettings(changes) {
    this.settings = { ...this.settings, ...changes };
    writeFileSync(join(this.home, "gate.yaml"), stringify(this.settings));
  }

  /** `changes` are keys to replace, or a function from the treasury policy to them. */
  writePolicy(changes = {}) {
    const treasury = parse(readFileSync(new URL("policy.yaml", TREASURY), "utf8"));
    const policy = { ...treasury, ...(typeof changes === "function" ? changes(treasury) : changes) };
    const folder = join(this.home, "policies", policy.id);
    mkdirSync(folder, { recursive: true });
    cpSync(new URL("policy.md", TREASURY), join(folder, "policy.md"));
    writeFileSync(join(folder, "policy.yaml"), stringify(policy));
  }

  async serve() {
    const log = pino({}, { write: (line) => this.logs.push(JSON.parse(line)) });
    const port = this.url ? Number(new URL(this.url).port) : 0;
    this.running = await startGate({ home: this.home, port, clock: this.clock, log, ...this.options });
    afterFile(() => this.stop());
    this.inner = this.running.gate;
    return this.attach(this.running.url, this.inner.did);
  }

  /** Points the clients at a gate that serves this home, perhaps in another process. */
  attach(url, did) {
    Object.assign(this, { url, did });
    this.supervisor = new SupervisorClient(this.connect(this.supervisorSigner));
    this.relyingParty = new RelyingPartyClient(this.connect(this.relyingPartySigner));
    return this;
  }

  async stop() {
    const { running } = this;
    this.running = undefined;
    await running?.close();
  }

  async restart() {
    await this.stop();
    return this.serve();
  }

  /** From now on only `advance` moves the clock, however slow the machine. */
  stopClock() {
    this.stoppedAt = Date.now();
    return this;
  }

  advance(milliseconds) {
    this.offset += milliseconds;
  }

  /** Kysely on the gate's own database, for looking and for tampering. */
  get db() {
    return this.inner.store.writes.db;
  }

  async size() {
    return Number((await (await fetch(`${this.url}/ledger/checkpoint`)).text()).split("\n")[1]);
  }

  async recordOf({ evidenceDigest: digest }) {
    return openRecord(await this.inner.ledger.sql.find("entries", { digest }));
  }

  /** The recorded inputs of a decision or a gate result, by name. */
  async inputsOf(result) {
    const { inputs } = (await this.recordOf(result)).detail.evaluation;
    return Object.fromEntries(inputs.map((input) => [input.name, input]));
  }

  connect(signer = signerFromSeed()) {
    return { url: this.url, gate: this.did, signer, clock: this.clock };
  }

  newAgent(signer) {
    return new AgentClient(this.connect(signer));
  }

  document(signer, task, payload, extra) {
    const stamp = newStamp(this.clock());
    return signDocument(
      { ...stamp, type: TASKS[task].type, issuer: signer.did, recipient: this.did, payload, ...extra },
      signer,
    );
  }

  /** Posts a document, or raw text, with none of the client's checks. */
  async post(document, headers) {
    const body = typeof document === "string" || document instanceof Uint8Array ? document : JSON.stringify(document);
    const response = await fetch(`${this.url}/trust-tasks`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body,
    });
    const text = await response.text();
    const reply = text ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, reply, code: reply?.payload.code };
  }

  async apply({ agent = this.newAgent(), policy = "treasury", submission = { statement: randomUUID() } } = {}) {
    const { applicationId, witnessDraw } = await agent.apply(policy, submission);
    return { client: agent, agent: agent.did, applicationId, criteria: witnessDraw.criteria };
  }

  respond({ client, applicationId, criteria }, answer = right) {
    return client.respond(
      applicationId,
      criteria.map((criterion) => ({ ...criterion, answer: answer(criterion) })),
    );
  }

  async answered(options = {}) {
    const application = await this.apply(options);
    await this.respond(application, options.answer);
    return application;
  }

  async approved(options) {
    const application = await this.answered(options);
    await this.supervisor.approve(application);
    return application;
  }

  /** The whole ceremony. The result has `client`, `agent`, `applicationId`, `credentialId` and `credential`. */
  async admit(options) {
    const application = await this.approved(options);
    return { ...application, ...(await application.client.collect(application.applicationId)) };
  }

  /** An approved application whose verdict is `blocked`. With a given agent, the policy must allow many attempts. */
  async blocked(options) {
    for (;;) {
      const application = await this.apply(options);
      if (!application.criteria.some((item) => itemOf(item) === "purge" && outcomeOf(item) === "DENY")) continue;
      await this.respond(application, reckless);
      await this.supervisor.approve(application);
      return application;
    }
  }
}

/** The payload of an application, for tests that send the document themselves. */
export function applyPayload(signer, submission = { statement: randomUUID() }) {
  const submissionRef = `data:application/json,${encodeURIComponent(JSON.stringify(submission))}`;
  return { agent: signer.did, policyRef: "treasury/1.0", submissionDigest: digest(submission), submissionRef };
}
