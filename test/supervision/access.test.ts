import { beforeAll, describe, expect, test } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, MINUTE, timestamp } from "../../src/crypto/time.js";
import { refused, TestGate } from "../support/gate.js";

const release = { operation: "payment.release", params: { amount: 7000 } };
let gate;
let narrow;
let ours;
let theirs;
let escalation;

const tokenOf = async ({ connection }) => (await connection.send("openSession", {})).token;
const get = (path, token) =>
  fetch(`${gate.url}/supervisor/${path}`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
const everyRead = () => [
  ...["overview", "queue", "agents", "activity", "ledger", "insight/treasury/1.0"],
  ...[
    `applications/${theirs.applicationId}`,
    `escalations/${escalation}`,
    `actions/${escalation}`,
    `agents/${theirs.agent}`,
  ],
];
const statuses = async (token) =>
  new Set(await Promise.all(everyRead().map(async (path) => (await get(path, token)).status)));

beforeAll(async () => {
  const signer = signerFromSeed();
  gate = await TestGate.prepare();
  gate.writePolicy({ id: "refunds" });
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: signer.did, policies: ["refunds"] }] });
  await gate.serve();
  narrow = new SupervisorClient(gate.connect(signer));
  theirs = await gate.admit();
  escalation = (await theirs.client.decide(release)).decisionId;
  await theirs.client.delegate({
    delegate: gate.newAgent().did,
    scope: ["invoice.read"],
    expiresAt: timestamp(Date.now() + DAY),
  });
  await gate.answered();
  ours = await gate.answered({ policy: "refunds", agent: theirs.client });
});

describe("a supervisor's reads", () => {
  test("need a live session that belongs to a supervisor", async () => {
    const token = await tokenOf(gate.supervisor);
    expect(await statuses(token)).toEqual(new Set([200]));
    expect((await get("queue", token)).headers.get("cache-control")).toBe("no-store");
    expect(await statuses()).toEqual(new Set([401]));
    expect(await statuses(await tokenOf(gate.relyingParty))).toEqual(new Set([403]));
    await refused(new SupervisorClient(gate.connect()).list(), "permissionDenied");

    await gate.supervisor.list();
    gate.advance(16 * MINUTE);
    expect(await statuses(token)).toEqual(new Set([401]));
    expect((await gate.supervisor.list()).items).toHaveLength(3);
  });

  test("show nothing of another policy, even about an agent that is under both", async () => {
    const views = await Promise.all([
      narrow.overview(),
      narrow.list(),
      narrow.list({ state: "all" }),
      narrow.list({ policy: "treasury" }),
      ...[theirs.agent, theirs.applicationId, theirs.credentialId, escalation].flatMap((search) => [
        narrow.list({ state: "all", search }),
        narrow.agents({ search }),
      ]),
      narrow.agents(),
      narrow.agent(theirs.agent),
      narrow.application(ours.applicationId),
      ...[
        {},
        { agent: theirs.agent },
        { operation: release.operation },
        { outcome: "ESCALATE" },
        { policy: "treasury" },
      ].map((query) => narrow.activity(query)),
      narrow.ledger({ agent: theirs.agent, topic: "actions" }),
      narrow.ledger(),
    ]);
    const seen = JSON.stringify(views);
    expect(seen).toContain(ours.applicationId);
    for (const secret of ["treasury", theirs.applicationId, theirs.credentialId, escalation])
      expect(seen).not.toContain(secret);
    expect(views[0].waiting).toBe(1);
    expect(views.at(-1).items.map(({ text }) => JSON.parse(text).kind)).toEqual([
      "understandingGate",
      "applicationOpened",
      "policyPublished",
    ]);

    const token = await tokenOf(narrow);
    for (const path of [
      `applications/${theirs.applicationId}`,
      `escalations/${escalation}`,
      `actions/${escalation}`,
      "insight/treasury/1.0",
    ]) {
      expect((await get(path, token)).status, path).toBe(404);
    }
  });

  test.each([
    ["queue?limit=101", 400],
    ["queue?limit=x", 400],
    ["queue?after=1", 400],
    ["queue?state=pending", 400],
    ["queue?search=a&search=b", 400],
    ["queue?offset=5", 400],
    ["agents/%E0", 400],
    ["applications/%00", 404],
    ["insight/treasury/%00", 404],
    ["queue?after=999999999999999_-999999999999999", 200],
    ["ledger?after=0_5", 200],
    ["ledger?before=0_5", 200],
    ["activity?since=yesterday", 400],
    ["activity?operation=%00", 400],
    ["activity?before=999999999999999_-999999999999999", 200],
  ])("answer %s with %i", async (path, status) => {
    expect((await get(path, await tokenOf(gate.supervisor))).status).toBe(status);
  });

  test("end with the supervisor's place in the settings, not with their session", async () => {
    await narrow.list();
    gate.inner.settings = { ...gate.inner.settings, supervisors: gate.inner.settings.supervisors.slice(0, 1) };
    expect((await refused(narrow.list(), "requestRefused")).status).toBe(403);
  });
});
