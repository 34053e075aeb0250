import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { backOffice } from "../support/back-office.js";
import { answerOf } from "../support/enforcement.js";

// The kinds of request in the Basic, Batch and Discovery levels of the AuthZEN working group's certification scenario.

const TOKEN = "certification-".repeat(3);

/** Anyone reads. An admin writes only archived records, and others only the rest. Deletion must be soft. */
const POLICY = `
actions:
  read: { reversible: true }
  write: {}
  delete: { params: { soft: boolean } }
signals:
  role: { authority: risk-engine, maxAge: 60s }
rules:
  - id: archives
    action: write
    when: >-
      (has(resource.properties) && has(resource.properties.status) && resource.properties.status == "archived")
      != (signals.role == "admin")
    then: DENY
  - { id: hard-delete, action: delete, when: "!params.soft", then: DENY }`;

const user = (id, properties) => ({ type: "user", id, properties });
const record = (n, properties) => ({ type: "record", id: `record-${n}`, properties });
const [alice, bob, admin] = [user("alice"), user("bob"), user("bob", { role: "admin" })];
const [read, write] = [{ name: "read" }, { name: "write" }];
const remove = (soft) => ({ name: "delete", properties: { soft } });
const [active, archived] = [record(1, { status: "active" }), record(2, { status: "archived" })];
const asks = (subject, action, resource = record(1)) => ({ subject, action, resource });
const plain = asks(alice, read);

let gate;

const post = (path, body, headers) =>
  fetch(`${gate.url}/access/v1/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });

beforeAll(async () => {
  vi.stubEnv("HARNESS_TOKEN", TOKEN).stubEnv("OTHER_TOKEN", `${TOKEN}2`);
  gate = await backOffice(POLICY);
  const subjects = { alice: (await gate.agent()).agent, bob: (await gate.agent()).agent };
  gate.risk.answer = (_, { url }) => ({
    value: decodeURIComponent(url).endsWith(subjects.bob) ? "admin" : "member",
    asOf: new Date(gate.clock()).toISOString(),
  });
  const other = { did: gate.newAgent().did, tokenEnv: "OTHER_TOKEN" };
  gate.writeSettings({
    relyingParties: [{ did: gate.relyingPartySigner.did, tokenEnv: "HARNESS_TOKEN", subjects }, other],
  });
  await gate.running.reload();
});

afterAll(() => vi.unstubAllEnvs());

describe("one evaluation", () => {
  const extras = asks(
    user("alice", { team: "a", role: "b" }),
    { ...read, properties: { via: "GET" } },
    record(1, { x: 1 }),
  );

  test.each([
    ["alice reads", plain, true],
    ["alice writes", asks(alice, write), true],
    ["bob reads", asks(bob, read), true],
    ["bob writes", asks(bob, write), false],
    ["with a context", { ...plain, context: { time: "2026-01-05T09:30-07:00", ip: "192.0.2.1" } }, true],
    ["alice writes an archived record", asks(alice, write, archived), false],
    ["an admin writes an archived record", asks(admin, write, archived), true],
    ["a soft deletion", asks(alice, remove(true)), true],
    ["a hard deletion", asks(alice, remove(false)), false],
    ["with properties that no rule reads", extras, true],
    ["with unknown members", { ...plain, later: { version: 2 } }, true],
  ])("%s gets the same complete decision each time", async (_, body, decision) => {
    const expected = {
      status: 200,
      decision,
      context: { evaluation: "complete", reason: decision ? "allowed" : "rule" },
    };
    for (const _time of [1, 2]) expect(await answerOf(post("evaluation", body))).toMatchObject(expected);
  });

  test.each([
    ...["subject", "action", "resource"].map((name) => [`no ${name}`, { ...plain, [name]: undefined }]),
    ...["subject.type", "subject.id", "action.name", "resource.type", "resource.id"].map((path) => {
      const [name, member] = path.split(".");
      return [`no ${path}`, { ...plain, [name]: { ...plain[name], [member]: undefined } }];
    }),
    ["a subject that is text", asks("alice", read)],
    ["a name that is a number", asks(alice, { name: 7 })],
    ["broken JSON", "{"],
    ["no body", ""],
    ["another content type", plain, { "content-type": "text/plain" }],
  ])("%s is 400", async (_, body, headers) => {
    const response = await post("evaluation", body, { "x-request-id": "r-7", ...headers });
    expect([response.status, response.headers.get("x-request-id")]).toEqual([400, "r-7"]);
  });

  test("a name means an agent only to the gateway that lists it, and a claimed role gives nothing", async () => {
    const stranger = { decision: false, context: { reason: "notAdmitted" } };
    expect(await answerOf(post("evaluation", plain, { authorization: `Bearer ${TOKEN}2` }))).toMatchObject(stranger);
    expect(await answerOf(post("evaluation", asks(user("constructor"), read)))).toMatchObject(stranger);
    const claimed = asks(user("alice", { role: "admin" }), write, archived);
    expect((await answerOf(post("evaluation", claimed))).decision).toBe(false);
  });
});

describe("a batch", () => {
  const each = (name, ...values) => values.map((value) => ({ [name]: value }));
  const [reading, writing] = [read, write].map((action) => ({ subject: alice, action }));
  const typed = { ...writing, resource: { type: "record" } };
  const ownContext = { resource: record(2), context: { source: "item" } };

  test.each([
    ["resources", reading, each("resource", record(1), record(2)), [true, true]],
    ["actions", { subject: bob, resource: record(1) }, each("action", read, write), [true, false]],
    ["resources with properties", writing, each("resource", active, archived), [true, false]],
    ["subjects with properties", { action: write, resource: archived }, each("subject", alice, admin), [false, true]],
    ["whole items", {}, [plain, asks(bob, write)], [true, false]],
    ["contexts", { ...reading, context: { source: "top" } }, [{ resource: record(1) }, ownContext], [true, true]],
    [
      "entities that replace the default",
      { ...writing, resource: archived },
      [{ resource: record(1) }, {}],
      [true, false],
    ],
    [
      "resources that leave out the type",
      typed,
      each("resource", { ...active, type: undefined }, archived),
      [true, false],
    ],
    ["subjects that leave out the type", plain, each("subject", { id: "bob" }), [true]],
    ["resources that leave out the id", plain, each("resource", { type: "record" }, record(2)), [false, true]],
    ["items, one with no resource", reading, [{ resource: record(1) }, {}], [true, false]],
  ])("of %s is answered in order", async (_, defaults, evaluations, decisions) => {
    const response = await post("evaluations", { ...defaults, evaluations });
    const expected = { evaluations: decisions.map((decision) => ({ decision, context: expect.any(Object) })) };
    expect([response.status, await response.json()]).toEqual([200, expected]);
  });

  test.each([[undefined], [[]]])("whose items are %j is one evaluation", async (evaluations) => {
    expect(await answerOf(post("evaluations", { ...plain, evaluations }))).toMatchObject({
      status: 200,
      decision: true,
    });
  });
});

test("discovery names both endpoints, and no search", async () => {
  const response = await fetch(`${gate.url}/.well-known/authzen-configuration`);
  expect(response.headers.get("content-type")).toMatch(/^application\/json/);
  expect(await response.json()).toEqual({
    policy_decision_point: gate.url,
    access_evaluation_endpoint: `${gate.url}/access/v1/evaluation`,
    access_evaluations_endpoint: `${gate.url}/access/v1/evaluations`,
  });
});
