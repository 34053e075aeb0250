import { beforeAll, describe, expect, test, vi } from "vitest";
import { backOffice } from "../../support/back-office.js";
import { review } from "../../support/enforcement.js";
import { newKey } from "../../support/mcp.js";
import {
  admitted,
  envFor,
  expectExecution,
  POLICY,
  REVISIONS,
  refusalIn,
  stdioClient,
  stdioServer,
  valueIn,
} from "./support.js";

let office;
beforeAll(async () => {
  office = await backOffice(POLICY);
});

const namesIn = ({ tools }) => tools.map(({ name }) => name);

describe.each(REVISIONS)("a client of %s", (revision) => {
  test("reads the policy through admission-gate mcp", async () => {
    const client = await stdioClient(revision, ["mcp"], envFor(office, await newKey()));
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(valueIn(await client.callTool({ name: "read_policy", arguments: {} })).actions.pid.reversible).toBe(true);
  });

  test("is shown no tools until it is admitted, is told then, and is shown those in its scope", async () => {
    const [key, server] = [await newKey(), stdioServer()];
    const client = await stdioClient(revision, ["proxy", ...server.command], envFor(office, key));
    const changed = vi.fn();
    client.setNotificationHandler("notifications/tools/list_changed", changed);
    if (revision === "2026-07-28") await client.listen({ toolsListChanged: true });
    expect(namesIn(await client.listTools())).toEqual([]);

    await office.agent(office.newAgent(key.signer));
    await vi.waitFor(() => expect(changed).toHaveBeenCalled(), 15_000);
    expect(namesIn(await client.listTools())).toEqual(["pay", "confirm", "later", "hang", "pid"]);
    expect(refusalIn(await client.callTool({ name: "wipe" })).reason).toBe("outOfScope");
    const denied = await client.callTool({ name: "pay", arguments: { amount: 5000 } });
    expect(denied.content[0].text).toMatch(/Split it over several days\./);
    expect(server.ran()).toEqual([]);
  });

  test("needs one approval for a tool that asks twice for input", async () => {
    const [agent, server] = [await admitted(office), stdioServer()];
    const client = await stdioClient(revision, ["proxy", ...server.command], agent.env);
    const call = () => client.callTool({ name: "confirm", arguments: { n: 1 } });
    await review(office, refusalIn(await call()).decisionId);
    expect(valueIn(await call())).toEqual({ n: 1 });
    await expectExecution(office, agent, "succeeded");
    expect(refusalIn(await call()).outcome).toBe("ESCALATE");
    expect(server.ran()).toEqual([{ n: 1 }]);
  });
});

test("--wait holds an escalated call, with progress notices, until a supervisor decides", async () => {
  const [agent, server] = [await admitted(office), stdioServer()];
  const client = await stdioClient("2025-11-25", ["proxy", "--wait", "5m", ...server.command], agent.env);
  const decided = async (amount, decision) => {
    const notices = [];
    const calling = client.callTool(
      { name: "pay", arguments: { amount } },
      { onprogress: (notice) => notices.push(notice) },
    );
    await vi.waitFor(() => expect(notices.length).toBeGreaterThan(1), 15_000);
    expect(notices[1].progress).toBeGreaterThan(notices[0].progress);
    await review(office, /dec-[\w-]+/.exec(notices[0].message)[0], decision);
    return calling;
  };
  const [approved, denied] = await Promise.all([decided(200, "approve"), decided(300, "deny")]);
  expect([valueIn(approved), refusalIn(denied).reason]).toEqual([{ amount: 200 }, "approvalDenied"]);
  expect(server.ran()).toEqual([{ amount: 200 }]);
});

test("with the agent's key alone, what the policy calls reversible runs", async () => {
  const [agent, server] = [await admitted(office), stdioServer()];
  const client = await stdioClient("2025-11-25", ["proxy", ...server.command], {
    ...agent.env,
    ADMISSION_GATE_RELYING_PARTY_KEY: "",
  });
  expect(valueIn(await client.callTool({ name: "pid", arguments: {} }))).toBeTypeOf("number");
  expect((await client.callTool({ name: "pay", arguments: {} })).content[0].text).toMatch(/--relying-party-key/);
  expect(server.ran()).toEqual([]);
});
