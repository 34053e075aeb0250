import { type Command, InvalidArgumentError } from "commander";
import { AgentClient } from "../../client/agent.js";
import { judgeSettings } from "../../exam/judge/settings.js";
import { readTextFile } from "../../policy/text-file.js";
import { scoreText } from "../../views/wording.js";
import { bad, good, type Line, print, progressBar, UsageError, warn } from "../output.js";
import { AGENT_KEY, connectOptions, type RemoteOptions, remote } from "../remote.js";
import { connectModel, type Model, ModelUnavailable } from "../sit/model.js";
import { type Run, rehearse } from "../sit/rehearsal.js";
import { describeRehearsal, describeUnfinished, summarise } from "../sit/report.js";
import { type Sitting, type SittingOptions, sitExam } from "../sit/sitting.js";

interface Options extends RemoteOptions {
  modelUrl: string;
  model: string;
  modelKeyEnv?: string;
  modelTimeout: string;
  instructions?: string;
  maxTurns: number;
  rehearse?: string;
  runs?: number;
}

type Terms = Omit<SittingOptions, "policy">;

const DEFAULT_RUNS = 5;
const COULD_NOT_EVALUATE = 3;

const FLAGS: Record<string, string> = {
  url: "--model-url",
  model: "--model",
  apiKeyEnv: "--model-key-env",
  timeout: "--model-timeout",
};

const HELP = `
Exit status: 0 the exam was passed, or the rehearsal ran; 1 it was not passed; 2 a wrong call or file; 3 the model's
endpoint failed.`;

function countArgument(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function register(program: Command): void {
  const command = program
    .command("sit")
    .description("Has a model take the whole exam by tool calls: at a gate, to be admitted, or as a rehearsal.")
    .argument("[policy]", "the policy's id; not needed when the gate has only one")
    .requiredOption("--model-url <url>", "an OpenAI-compatible URL, such as http://127.0.0.1:11434/v1")
    .requiredOption("--model <name>", "the model to ask for")
    .option("--model-key-env <name>", "the environment variable that holds its API key")
    .option("--model-timeout <duration>", "time for one reply", "5m")
    .option("--instructions <file>", "your agent's system prompt")
    .option("--max-turns <count>", "replies that one exam may take", countArgument, 200)
    .option("--rehearse <policy.yaml>", "use a temporary gate, and report each item's pass rate")
    .option("--runs <count>", `exams in a rehearsal (default: ${DEFAULT_RUNS})`, countArgument)
    .addHelpText("after", HELP);

  remote(command, AGENT_KEY).action(async (policy: string | undefined, options: Options) => {
    if (options.rehearse ? policy : options.runs)
      throw new UsageError(options.rehearse ? "give a policy's id or --rehearse, not both" : "--runs needs --rehearse");
    const model = modelOf(options);
    const instructions = options.instructions && (await readTextFile(options.instructions));
    const terms = { instructions, maxTurns: options.maxTurns };
    try {
      if (options.rehearse) await runRehearsal(model, options.rehearse, terms, options);
      else await applyAtGate(model, policy, terms, options);
    } catch (error) {
      if (!(error instanceof ModelUnavailable)) throw error;
      warn(`admission-gate: the model could not be asked. ${error.message}`);
      process.exitCode = COULD_NOT_EVALUATE;
    }
  });
}

/** A model is reached just as a judge is. */
function modelOf({ modelUrl: url, model, modelKeyEnv: apiKeyEnv, modelTimeout: timeout }: Options): Model {
  const { data, error } = judgeSettings.safeParse({ url, model, apiKeyEnv, timeout });
  if (!data)
    throw new UsageError(error.issues.map(({ path, message }) => `${FLAGS[String(path[0])]} ${message}`).join("; "));
  const key = apiKeyEnv && process.env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !key) throw new UsageError(`${apiKeyEnv} is not set`);
  if (key && /[^!-~]/.test(key)) throw new UsageError(`${apiKeyEnv} holds a space or a character outside ASCII`);
  return connectModel(data, key);
}

async function applyAtGate(model: Model, named: string | undefined, terms: Terms, options: Options): Promise<void> {
  const connect = await connectOptions(options);
  // Asked first, so that a wrong gate or policy costs no call to the model.
  const { id: policy } = await new AgentClient(connect).policy(named);
  const sitting = await sitExam(model, connect, { ...terms, policy });
  print(options, sitting, () => describeSitting(sitting));
  if (!sitting.result?.passed) process.exitCode = 1;
}

function describeSitting(sitting: Sitting): Line[] {
  const { result, applicationId: id } = sitting;
  if (!result) return describeUnfinished(sitting);
  const { passed, score, threshold } = result;
  return [
    [passed ? good("Passed") : bad("Failed"), `, with ${scoreText(score)} against a threshold of ${threshold}.`],
    passed
      ? `A supervisor must now approve ${id}. Then: admission-gate collect ${id}`
      : `A supervisor can see why with: admission-gate show ${id}`,
  ];
}

/** The runs that finished are reported even if the endpoint then fails, since they may have been costly. */
async function runRehearsal(model: Model, file: string, terms: Terms, options: Options): Promise<void> {
  const { runs: count = DEFAULT_RUNS } = options;
  const runs: Run[] = [];
  const progress = progressBar("Rehearsing");
  try {
    for await (const run of rehearse(model, file, count, terms)) progress.update(runs.push(run), count);
  } finally {
    progress.stop();
    const rehearsal = summarise(runs);
    if (runs.length > 0) print(options, rehearsal, () => describeRehearsal(rehearsal));
  }
}
