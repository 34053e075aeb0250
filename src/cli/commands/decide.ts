import type { Command } from "commander";
import type { DecideOptions } from "../../client/agent.js";
import { ourExt } from "../../protocol/catalogue.js";
import { connectAgent } from "../candidate/connect.js";
import { jsonObjectIn } from "../json-file.js";
import { bad, caution, good, print } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";

const STYLE = { ALLOW: good, ESCALATE: caution, DEGRADE: caution, DENY: bad };

export function register(program: Command): void {
  const command = program
    .command("decide")
    .summary("ask whether you may take an action")
    .description(
      "Asks for a decision on your own action. Exits 0 on ALLOW, 3 when the gate could not find out, else 1.",
    )
    .argument("<operation>", "such as service.restart")
    .argument("[params]", "a JSON object, such as '{\"instances\": 3}'")
    .option("--target <name>", "what the action is done to")
    .option("--policy <id>", "the policy, when you hold several")
    .option("--approval <id>", "an escalated decision that a supervisor approved, or 'any' for the newest")
    .option("--task <id>", "the task that the action is part of, for totals that are kept per task")
    .option("--delegation <id>", "the delegation that you act under");

  remote(command, AGENT_KEY).action(
    async (
      operation: string,
      text: string | undefined,
      options: RemoteOptions & DecideOptions & { target?: string; task?: string },
    ) => {
      const { target, policy, approval, delegation, task: taskId } = options;
      const params = text === undefined ? undefined : jsonObjectIn(text, "params");
      const decision = await (await connectAgent(command)).decide(
        { operation, target, params },
        { policy, approval, delegation, taskId },
      );
      const { outcome, reason, decisionId, permit, evaluation } = decision;
      const { detail, message } = ourExt(decision);
      print(options, decision, () => [
        [STYLE[outcome](outcome), `  ${reason}  ${decisionId}`],
        ...[message, detail].filter((text) => typeof text === "string"),
        ...(permit ? [`Still permitted: ${permit.join(", ") || "nothing"}`] : []),
        ...(outcome === "ESCALATE" ? [`Once a supervisor has approved, ask again with --approval ${decisionId}`] : []),
      ]);
      if (outcome !== "ALLOW") process.exitCode = evaluation === "incomplete" ? 3 : 1;
    },
  );
}
