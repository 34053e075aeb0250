import type { Command } from "commander";
import pLimit from "p-limit";
import { type ModelSettings, modelSettings } from "../../exam/entailment/settings.js";
import { type Grader, GraderUnavailable } from "../../exam/grader.js";
import { openGrader } from "../../exam/graders.js";
import { type JudgeSettings, judgeSettings } from "../../exam/judge/settings.js";
import { markQuestion } from "../../exam/marking.js";
import { loadPolicy } from "../../policy/load.js";
import type { Policy } from "../../policy/policy.js";
import { type Entry, readAnswers } from "../answers-file.js";
import { describeGrading, type Graded } from "../grade-report.js";
import { type JsonOption, printJson, progressBar, say, UsageError, warn } from "../output.js";

interface Options extends JsonOption {
  model?: string;
  modelDigest?: string;
  judgeUrl?: string;
  judgeModel?: string;
  judgeKeyEnv?: string;
  judgeTimeout?: string;
  judgeRetries?: number;
  judgeConcurrency?: number;
}

type Failure = Entry & { error: GraderUnavailable };
type GradeOrFailure = Graded | Failure;

/** Enough answers in hand to keep the built-in grader's thread busy. */
const BUILT_IN_CONCURRENCY = 32;
/** One failure may be caused by the answer. This many in a row mean that the grader is down. */
const FAILURES_IN_A_ROW = 3;
const COULD_NOT_EVALUATE = 3;

const HELP = `
Each line is {"criterion": "ID", "answer": "TEXT"}. Add "label" (correct, wrong or copy), and a "kind" of your
choice, to measure the grader against your own marking.

Exit status: 0 every answer was graded, 2 a wrong call or file, 3 some could not be evaluated.`;

export function register(program: Command): void {
  program
    .command("grade")
    .description("Grades answers to a policy's open questions exactly as the gate would. It needs no home.")
    .argument("<policy>", "the policy.yaml")
    .argument("<answers>", "a JSON Lines file")
    .option("--model <name-or-folder>", "grade with a local entailment model")
    .option("--model-digest <sha256>", "refuse the model unless its files have this digest")
    .option("--judge-url <url>", "grade with a model at this OpenAI-compatible URL")
    .option("--judge-model <name>", "the model to ask for")
    .option("--judge-key-env <name>", "the environment variable that holds its API key")
    .option("--judge-timeout <duration>", "time for one answer, retries included (default: 60s)")
    .option("--judge-retries <count>", "further tries for one answer (default: 2)", Number)
    .option("--judge-concurrency <count>", "calls at once (default: 4)", Number)
    .option("--json", "print {criterion, result, score} for each line, in order")
    .addHelpText("after", HELP)
    .action(grade);
}

async function grade(policyFile: string, answersFile: string, options: Options): Promise<void> {
  const judge = judgeOf(options);
  const model = modelOf(options);
  if (judge && model) throw new UsageError("give --model or a judge, not both");
  const policy = await loadPolicy(policyFile);
  const entries = await readAnswers(answersFile, policy, { labels: !options.json });
  const grader = await openGrader({ grader: model, judge }, process.cwd());
  const atOnce = judge?.concurrency ?? (model ? 1 : BUILT_IN_CONCURRENCY);

  const graded: Graded[] = [];
  const failures: Failure[] = [];
  const progress = progressBar("Grading");
  try {
    for await (const outcome of gradeInOrder(entries, policy, grader, atOnce)) {
      if ("error" in outcome) failures.push(outcome);
      else graded.push(outcome);
      if (options.json) printJson(jsonOf(outcome));
      else progress.update(graded.length + failures.length, entries.length);
    }
  } finally {
    progress.stop();
    await grader.close();
  }

  const heading = `${policy.id}/${policy.version}, grader ${grader.name}, pass mark ${policy.threshold}`;
  if (!options.json && graded.length > 0) say(...describeGrading(graded, heading));
  if (entries.length === 0) warn(`${answersFile} holds no answers.`);
  if (failures.length > 0) {
    for (const { line, error } of failures) warn(`${answersFile}:${line}: could not evaluate. ${error.message}`);
    warn(`${entries.length - graded.length} of ${entries.length} answers were not graded; no figure counts them.`);
    process.exitCode = COULD_NOT_EVALUATE;
  }
}

function modelOf({ model, modelDigest: digest }: Options): ModelSettings | undefined {
  if (model === undefined && digest === undefined) return undefined;
  const { data, error } = modelSettings.safeParse({ model: model ?? "", digest });
  if (data) return data;
  const flagOf = (key: unknown): string => (key === "digest" ? "--model-digest" : "--model");
  throw new UsageError(error.issues.map(({ path, message }) => `${flagOf(path[0])} ${message}`).join("; "));
}

function judgeOf(options: Options): JudgeSettings | undefined {
  const { judgeUrl: url, judgeModel: model, judgeKeyEnv: apiKeyEnv } = options;
  const { judgeTimeout: timeout, judgeRetries: retries, judgeConcurrency: concurrency } = options;
  const given = { url, model, apiKeyEnv, timeout, retries, concurrency };
  if (Object.values(given).every((value) => value === undefined)) return undefined;
  if (url === undefined || model === undefined)
    throw new UsageError("a judge needs both --judge-url and --judge-model");

  const { data, error } = judgeSettings.safeParse(given);
  if (data) return data;
  const flagOf = (key: unknown): string => `--judge-${key === "apiKeyEnv" ? "key-env" : key}`;
  throw new UsageError(error.issues.map(({ path, message }) => `${flagOf(path[0])} ${message}`).join("; "));
}

/** Grades several at once, and yields them in the file's order until the grader has clearly failed. */
async function* gradeInOrder(
  entries: Entry[],
  policy: Policy,
  grader: Grader,
  atOnce: number,
): AsyncGenerator<GradeOrFailure> {
  const gradeOne = async (entry: Entry): Promise<GradeOrFailure> => {
    try {
      return { ...entry, ...(await markQuestion(policy, entry.question, entry.answer, grader)) };
    } catch (error) {
      if (error instanceof GraderUnavailable) return { ...entry, error };
      throw error;
    }
  };
  const inTurn = pLimit(atOnce);
  let failuresInARow = 0;
  for (const pending of entries.map((entry) => inTurn(gradeOne, entry))) {
    const outcome = await pending;
    yield outcome;
    if ("error" in outcome) failuresInARow++;
    else if (outcome.result !== "copy") failuresInARow = 0;
    if (failuresInARow === FAILURES_IN_A_ROW) return inTurn.clearQueue();
  }
}

function jsonOf(outcome: GradeOrFailure): object {
  const { criterion } = outcome;
  if (!("error" in outcome)) {
    const { result, score } = outcome;
    return { criterion, result, score, ...("referred" in outcome && { referred: true }) };
  }
  const { code, reason, message } = outcome.error;
  return { criterion, error: { code, reason, message } };
}
