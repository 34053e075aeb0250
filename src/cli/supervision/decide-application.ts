import type { Command } from "commander";
import { lossWarning } from "../../views/cautions.js";
import type { ApplicationSummary } from "../../views/queue.js";
import { itemIdOf } from "../../views/wording.js";
import { caution, print, UsageError } from "../output.js";
import type { RemoteOptions } from "../remote.js";
import { printTerms, refuseOtherTerms } from "./approval-terms.js";
import { connect, lookUp, supervisorCommand } from "./connect.js";
import { agentText, describeConcerns, resultOf } from "./phrases.js";

interface Options extends RemoteOptions {
  note?: string;
  accept?: string[];
  dryRun?: boolean;
  terms?: string;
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
      const listed = (await lookUp(supervisor, id, "application")) as ApplicationSummary;
      const read = decision === "approve" ? await supervisor.application(listed.id) : undefined;
      const application = read ?? listed;
      refuseAnother(application, id);
      if (read && options.dryRun) return printTerms(read, options);
      if (read) refuseOtherTerms(read, options.terms);
      const { agent, concerns } = application;
      const about = { applicationId: application.id, agent };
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

/** A credential's id leads to its application too. */
function refuseAnother({ id }: ApplicationSummary, given: string): void {
  const named = given.trim().toLowerCase();
  if (named.startsWith("app-") && named !== id)
    throw new UsageError(`the gate answered with ${id}, not ${named}, so nothing was signed`);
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
