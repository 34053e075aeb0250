import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { TaskError } from "../protocol/errors.js";
import { AgentClient } from "./agent.js";
import { type ConnectOptions, GateError } from "./connection.js";
import { refusedBy } from "./refusal.js";
import { RelyingPartyClient } from "./relying-party.js";

const INSTRUCTIONS =
  "These tools get you admitted under a policy, and then ask whether you may act. In order: read_policy, apply, " +
  "answer, wait for a human supervisor, collect. Afterwards call decide before each action, and act only on ALLOW. " +
  "Your key stays in this server, which signs for you.";

const policy = z.string().optional().describe("A policy id. Leave it out when there is only one.");
const applicationId = z.string().describe("From apply.");
const jsonObject = z.record(z.string(), z.unknown());

const TOOLS = {
  read_policy: {
    description: "Gives the policy that you would be examined on and bound by: its text, tiers and marking.",
    inputSchema: { policy },
    annotations: { readOnlyHint: true },
  },
  apply: {
    description:
      "Opens an application, and gives the exam's questions. Read the policy first: attempts are limited, and a " +
      "new application closes your last one.",
    inputSchema: { policy, submission: jsonObject.describe("Who you are and what you will do, in your own words.") },
  },
  answer: {
    description:
      "Answers every question of an application, once. Use your own words: text copied from the policy is refused. " +
      "Open the answer to a scenario with ALLOW, DENY, ESCALATE or DEGRADE. A supervisor reads all of it.",
    inputSchema: { applicationId, answers: z.array(z.object({ criterionId: z.string(), answer: z.string() })) },
  },
  collect: {
    description:
      "Checks and counter-signs your credential, once a supervisor has approved. Until then it fails as retryable.",
    inputSchema: { applicationId },
  },
  status: {
    description: "Says whether you are admitted, sandboxed, expired or revoked, at what tier and until when.",
    inputSchema: { policy },
    annotations: { readOnlyHint: true },
  },
  decide: {
    description:
      "Asks whether you may take one exact action. It does not take the action. A guarded service asks for itself, " +
      "so do not spend an approval here that you mean to use there.",
    inputSchema: {
      operation: z.string().describe("Such as payment.release."),
      target: z.string().optional().describe("What it acts on."),
      params: jsonObject.optional(),
      policy,
      approval: z.string().optional().describe("The decisionId of an ESCALATE that a supervisor has since approved."),
      delegation: z.string().optional().describe("The id of a delegation that you act under."),
      purpose: z.string().optional().describe("Why, for the supervisor."),
    },
  },
};

const AFTER_ALLOW = "You may take exactly this action. If it is costly, its executor must redeem the grant first.";

/** An MCP server that acts as one agent. No tool reveals the key, or signs anything but these requests. */
export function agentTools(options: ConnectOptions, version: string): McpServer {
  const agent = new AgentClient(options);
  const server = new McpServer({ name: "admission-gate", version }, { instructions: INSTRUCTIONS });

  server.registerTool("read_policy", TOOLS.read_policy, ({ policy }) => told(agent.policy(policy)));
  server.registerTool("apply", TOOLS.apply, ({ policy, submission }) =>
    told(agent.apply(policy, submission), ({ applicationId, respondBy, witnessDraw }) => ({
      ...{ applicationId, respondBy },
      questions: witnessDraw.criteria,
      next: "Call answer, with one answer for each criterionId.",
    })),
  );
  server.registerTool("answer", TOOLS.answer, ({ applicationId, answers }) =>
    told(agent.respond(applicationId, answers), ({ understandingGate: { passed }, score, threshold }) => ({
      ...{ passed, score, threshold },
      next: passed ? "A supervisor must approve. Then call collect." : "Read the policy again, and apply anew.",
    })),
  );
  server.registerTool("collect", TOOLS.collect, ({ applicationId }) => told(agent.collect(applicationId)));
  server.registerTool("status", TOOLS.status, ({ policy }) =>
    told(new RelyingPartyClient(options).status({ agent: agent.did, policy }), ({ ext: _, ...status }) => status),
  );
  server.registerTool("decide", TOOLS.decide, ({ operation, target, params, ...terms }) =>
    told(agent.decide({ operation, target, params }, terms), (decision) => ({
      ...decision,
      next: decision.outcome === "ALLOW" ? AFTER_ALLOW : refusedBy(decision).message,
    })),
  );
  return server;
}

/** Always JSON, so that text from a policy or a gate stays inside its quotes. */
async function told<Reply extends object>(
  asking: Promise<Reply>,
  shape: (reply: Reply) => object = (reply) => reply,
): Promise<CallToolResult> {
  const asText = (value: object): CallToolResult => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  try {
    return asText(shape(await asking));
  } catch (error) {
    if (!(error instanceof TaskError || error instanceof GateError)) throw error;
    const { code, message } = error;
    const more = error instanceof TaskError ? error.payload : { retryable: code === "gateUnreachable" };
    return { ...asText({ code, message, ...more }), isError: true };
  }
}
