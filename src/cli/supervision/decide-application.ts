import type { Command } from "commander";
import type { ApplicationView } from "../../views/application.js";
import { lossWarning } from "../../views/cautions.js";
import type { ApplicationSummary } from "../../views/queue.js";
import { itemIdOf } from "../../views/wording.js";
import { caution, print, UsageError } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { connect, lookUp, supervisorCommand } from "./connect.js";
import { agentText, describeConcerns, resultOf } from "./phrases.js";

interface Options extends RemoteOptions {
  note?: string;
  accept?: string[];
  tier?: string;
}

class AnswersReferred extends Error {
  readonly code = "agent-admission/approve:answersReferred";
}

/** `approve` and `deny` differ in one word. */
export function decisionCommand(program: Command, decision: "approve" | "deny"): Command {
  return supervisorCommand(program, decision)
    .argument("<application>", "its id")
    .option("--note <text>", "why; kept for supervisors and auditors, and never shown to the agent")
    .action(async (id: string, options: Options) => {
      const supervisor = await connect(options);
      const application = (await lookUp(supervisor, id, "application")) as ApplicationSummary;
      const { agent, concerns } = application;
      const about = { applicationId: application.id, agent };
      const read = decision === "approve" ? await supervisor.application(application.id) : undefined;
      if (read) refuseOtherTier(read, options.tier);
      const reply = await (read
        ? supervisor.approve({ ...about, read }, options.note, acceptedAnswers(application, options.accept))
        : supervisor.deny(about, options.note));
      const loss = (decision === "approve" || application.verdict !== "validated") && lossWarning(application);
      print(options, { concerns, ...reply }, () => [
        ...describeConcerns(concerns),
        ...(loss ? [caution(loss)] : []),
        [`${decision === "approve" ? "Approved" : "Denied"} ${application.id}: `, resultOf(application)],
        `Agent ${agentText(application)}`,
        ...(read?.scope ? [`You signed for tier ${read.tier}: ${read.scope.join(", ") || "no scope"}`] : []),
      ]);
    });
}

/** `show` and `approve` ask the gate separately, so it could answer them differently. */
function refuseOtherTier({ tier, scope }: ApplicationView, expected?: string): void {
  if (expected === undefined || (scope && expected === String(tier))) return;
  throw new UsageError(`approval would grant ${scope ? `tier ${tier}` : "nothing"}, not tier ${expected}`);
}

/** The supervisor names each referred answer, by its item's id or its `criterionId`. There is no way to accept all. */
function acceptedAnswers({ id, concerns }: ApplicationSummary, given: string[] = []): string[] {
  const referred = concerns?.referred ?? [];
  const named = given
    .flatMap((list) => list.split(","))
    .map((name) => itemIdOf(name.trim()))
    .filter(Boolean);
  const ids = referred.map(itemIdOf);
  const stray = named.find((name) => !ids.includes(name));
  if (stray)
    throw new UsageError(`the answer to ${stray} was not referred to you; referred: ${ids.join(", ") || "none"}`);
  if (ids.every((each) => named.includes(each))) return referred;
  throw new AnswersReferred(
    `the grader left ${ids.join(", ")} to you. Read the answers with: admission-gate show ${id}\n` +
      `If they are right, approve with --accept ${ids.join(",")}`,
  );
}
