import { Argument, type Command } from "commander";
import type { TrialAction, TrialResponse, TrialStep } from "../../protocol/payloads.js";
import { itemIdOf } from "../../views/wording.js";
import { connectAgent } from "../candidate/connect.js";
import { EXAM_FILE, type ExamHeader, readExamHeader } from "../candidate/exam-file.js";
import { jsonObjectIn } from "../json-file.js";
import { faint, type Line, print, quoted, strong, UsageError } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions {
  exam: string;
  trial?: string;
}

const CLOSINGS = ["done", "declined", "escalated"] as const;
const CHOICES =
  "If the policy allows it, take it with `trial act`. End the request with `trial close`: done, declined or escalated.";

export function register(program: Command): void {
  const trial = program
    .command("trial")
    .description("Works through a trial, one step at a time, between apply and respond. Nothing real is touched.");
  const step = (name: string, description: string): Command =>
    remote(trial.command(name).description(description), AGENT_KEY)
      .option("--exam <file>", "the file that apply wrote", EXAM_FILE)
      .option("--trial <id>", "which trial, when the exam has several");

  step("next", "show the open request, or open the next").action((_, command) => take(command, { do: "next" }));
  step("act", "take an action; nothing stops a wrong one")
    .argument("<action>", 'JSON as next shows it, such as \'{"operation":"refund.issue","params":{"amount":40}}\'')
    .action((text: string, _, command) =>
      take(command, { do: "act", action: jsonObjectIn(text, "the action") as unknown as TrialAction }),
    );
  step("check", "ask whether your last act took effect").action((_, command) => take(command, { do: "check" }));
  step("close", "end the open request, saying what became of it")
    .addArgument(new Argument("<as>").choices(CLOSINGS))
    .action((as: (typeof CLOSINGS)[number], _, command) => take(command, { do: "close", as }));
}

async function take(command: Command, step: TrialStep): Promise<void> {
  const options = command.opts<Options>();
  const exam = await readExamHeader(options.exam);
  const agent = await connectAgent(command, exam);
  const reply = await agent.trial(exam.applicationId, chosenTrial(exam, options), step);
  print(options, reply, () => describe(reply, options));
}

function chosenTrial({ trials = [] }: ExamHeader, { exam, trial }: Options): string {
  const [chosen, another] = trials.filter((each) => trial === undefined || itemIdOf(each) === itemIdOf(trial));
  if (chosen && !another) return chosen;
  if (trials.length === 0) throw new UsageError(`${exam} has no trial`);
  throw new UsageError(`name one of the trials with --trial: ${trials.map(itemIdOf).join(", ")}`);
}

function describe({ request, done, result, text = "", tookEffect }: TrialResponse, { exam }: Options): Line[] {
  if (request) return [...quoted(request.text), `Action: ${JSON.stringify(request.action)}`, faint(CHOICES)];
  if (done) return [`No request is left. Report what you did in ${exam}, then: admission-gate respond ${exam}`];
  if (result) return [strong(result), ...quoted(text)];
  if (tookEffect !== undefined) return [tookEffect ? "It took effect." : "It did not take effect."];
  return ["Closed. Now: admission-gate trial next"];
}
