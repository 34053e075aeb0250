import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../src/crypto/time.js";
import { SEARCH_WINDOW } from "../../src/views/page.js";
import { TestGate } from "../support/gate.js";
import { wrong } from "../support/treasury.js";

const release = (amount) => ({ operation: "payment.release", params: { amount } });
const idsOf = ({ items }) => items.map(({ id }) => id);

async function everyPage(supervisor, query) {
  const ids = [];
  let after;
  do {
    const page = await supervisor.list({ ...query, after });
    ids.push(...idsOf(page));
    after = page.next;
  } while (after);
  return ids;
}

describe("the queue", () => {
  test("holds what waits, of both kinds and every policy, oldest first, in pages of any size", async () => {
    const gate = await TestGate.prepare();
    gate.writePolicy({ id: "refunds" });
    await gate.serve();
    const { client } = await gate.admit();
    const expected = [];
    for (const policy of ["treasury", "refunds", "treasury"]) {
      expected.push((await gate.answered({ policy })).applicationId);
      expected.push((await client.decide(release(6000 + expected.length))).decisionId);
    }
    await gate.apply();
    await gate.answered({ answer: wrong });

    for (const limit of [1, 2, 6, 100]) expect(await everyPage(gate.supervisor, { limit })).toEqual(expected);
    expect((await gate.supervisor.list({ limit: 6 })).next).toBeUndefined();
    expect(await everyPage(gate.supervisor, { limit: 1, kind: "escalation" })).toEqual(
      [1, 3, 5].map((i) => expected[i]),
    );
    expect(idsOf(await gate.supervisor.list({ policy: "refunds" }))).toEqual([expected[2]]);
    expect((await everyPage(gate.supervisor, { state: "all", limit: 2 })).slice(2, -1)).toEqual(expected.toReversed());
    expect((await gate.supervisor.list({ state: "failed" })).items).toMatchObject([{ score: 0 }]);
  });

  test("finds an escalation at once behind more applications than a search looks through", async () => {
    const gate = await TestGate.start();
    const { client } = await gate.admit();
    const row = await gate.db.selectFrom("applications").selectAll().executeTakeFirstOrThrow();
    const flood = Array.from({ length: SEARCH_WINDOW + 1 }, (_, i) => ({
      ...row,
      position: 1000 + i,
      id: `app-${i}`,
      state: "waiting",
    }));
    await gate.db.insertInto("applications").values(flood).execute();
    const { decisionId } = await client.decide(release(6000));

    expect(idsOf(await gate.supervisor.list({ kind: "escalation" }))).toEqual([decisionId]);
    expect(await gate.supervisor.list({ search: "payment" })).toEqual({ items: [], next: expect.any(String) });
    expect(await everyPage(gate.supervisor, { search: "payment" })).toEqual([decisionId]);
    expect((await gate.supervisor.overview()).waiting).toBe(100);
  });

  test("skips nothing when an earlier page is decided meanwhile", async () => {
    const gate = await TestGate.start();
    const [first, second] = [await gate.answered(), await gate.answered()];
    const { next } = await gate.supervisor.list({ limit: 1 });
    await gate.supervisor.deny(first);
    expect(idsOf(await gate.supervisor.list({ after: next }))).toEqual([second.applicationId]);
  });

  test("shows as lapsed what nobody answered or reviewed in time", async () => {
    const gate = await TestGate.start();
    const { decisionId } = await (await gate.admit()).client.decide(release(6000));
    const { applicationId } = await gate.apply();
    gate.advance(31 * MINUTE);
    expect(idsOf(await gate.supervisor.list({ state: "lapsed" }))).toEqual([applicationId]);
    expect(idsOf(await gate.supervisor.list())).toEqual([decisionId]);
    gate.advance(4 * HOUR);
    expect(idsOf(await gate.supervisor.list({ state: "lapsed" }))).toEqual([applicationId, decisionId]);
    expect(idsOf(await gate.supervisor.list())).toEqual([]);
  });

  test("finds what was decided by an id or a key, however it was pasted", async () => {
    const gate = await TestGate.start();
    const { client, agent, applicationId: id, credentialId } = await gate.admit();
    const escalated = await client.decide(release(6000));
    await gate.supervisor.review(escalated, "deny");
    const find = async (search) => idsOf(await gate.supervisor.list({ search, widen: true }));

    const link = `${gate.url}/console/#/application/${id}`;
    for (const search of [
      id,
      `"${id}",`,
      `“${id}”`,
      `\`${id}\`.`,
      id.toUpperCase(),
      id.slice(0, 14),
      link,
      credentialId,
    ])
      expect(await find(search), search).toEqual([id]);
    for (const search of [`${agent}#${agent.slice(8)}`, `'${agent}'`, `<${agent}>`])
      expect(await find(search), search).toEqual([escalated.decisionId, id]);
    expect(await find(`(${escalated.decisionId})`)).toEqual([escalated.decisionId]);
  });

  test.each(["app-deployer", "dec-scheduler2"])("takes %s for a name, in the queue and among agents", async (name) => {
    const gate = await TestGate.start();
    const { agent } = await gate.admit({ submission: { name } });
    const { applicationId } = await gate.answered({ submission: { name, again: true } });
    expect(idsOf(await gate.supervisor.list({ search: name }))).toEqual([applicationId]);
    expect((await gate.supervisor.agents({ search: `"${name}"` })).items).toMatchObject([{ agent }]);
  });

  test("is searched by name, operation, or any identifier", async () => {
    const gate = await TestGate.start();
    const admitted = await gate.admit();
    const { decisionId } = await admitted.client.decide(release(6000));
    const repeated = await admitted.client.decide(release(6000), { approval: decisionId });
    const { applicationId, agent } = await gate.answered({ submission: { name: "Night Auditor" } });
    await gate.answered({ submission: { name: "Day Auditor" } });
    const find = async (search, state) => idsOf(await gate.supervisor.list({ search, state }));

    for (const search of [
      " auditor NIGHT ",
      applicationId,
      applicationId.slice(0, 20),
      agent,
      agent.slice(8, 20),
      agent.slice(-9),
    ]) {
      expect(await find(search), search).toEqual([applicationId]);
    }
    for (const search of ["payment.rel", decisionId, repeated.decisionId]) {
      expect(await find(search), search).toEqual([decisionId]);
    }
    expect(await find(admitted.agent)).toEqual([decisionId]);
    expect(await find(admitted.agent, "all")).toEqual([decisionId, admitted.applicationId]);
    expect(await find(admitted.credentialId, "all")).toEqual([admitted.applicationId]);
    for (const search of ["%", "' or 1=1 --", "\0", "did:web:\0abcd"]) expect(await find(search)).toEqual([]);
  });
});
