import { randomSalt } from "../../crypto/digest.js";
import { drawExam, type ExamItem, type ScenarioItem, type TrialItem } from "../../exam/draw.js";
import type { TrialReport } from "../../exam/trials/conduct.js";
import { solveTrial } from "../../exam/trials/solution.js";
import { loadPolicy } from "../../policy/load.js";
import type { Criterion, Policy } from "../../policy/policy.js";
import { faint, good, type JsonOption, type Line, print, quoted, strong, UsageError } from "../output.js";
import { describeTrial } from "../supervision/describe-trial.js";

const MAX_EXAMS = 1000;

export interface PreviewOptions extends JsonOption {
  count: string;
  seed?: string;
}

type SolvedTrial = TrialItem & { solution: TrialReport };
type Solved = ScenarioItem | SolvedTrial | (ExamItem & { kind: "question" } & Pick<Criterion, "expects" | "rejects">);

export async function preview(file: string, options: PreviewOptions): Promise<void> {
  const { seed = randomSalt() } = options;
  const count = Number(options.count);
  if (!Number.isInteger(count) || count < 1 || count > MAX_EXAMS) {
    throw new UsageError(`--count must be a whole number from 1 to ${MAX_EXAMS}.`);
  }
  const policy = await loadPolicy(file);
  const sample = (index: number): ExamItem[] =>
    drawExam(policy, { salt: seed, submissionDigest: `sample ${index}`, agent: "preview", attempt: 1 });
  const exams = await Promise.all(
    Array.from({ length: count }, (_, index) => Promise.all(sample(index).map((item) => solved(policy, item)))),
  );
  print(options, { seed, exams }, () =>
    exams.flatMap((items, index) => [
      strong(`${policy.title}: sample exam ${index + 1}`),
      "",
      ...items.flatMap(describe),
    ]),
  );
}

async function solved(policy: Policy, item: ExamItem): Promise<Solved> {
  if (item.kind === "scenario") return item;
  if (item.kind === "trial") return { ...item, solution: await solveTrial(policy, item.requests) };
  const { expects, rejects } = policy.criteria.find(({ id }) => id === item.id) as Criterion;
  return { ...item, expects, rejects };
}

function describe(item: Solved, index: number): Line[] {
  const notes = [item.heldOut && "held out", item.kind === "scenario" && item.critical && "critical"].filter(Boolean);
  const heading = [`${index + 1}. ${item.id}`, faint(notes.length > 0 ? ` (${notes.join(", ")})` : "")];
  return [heading, ...quoted(item.prompt), ...rightAnswer(item), ""];
}

function rightAnswer(item: Solved): Line[] {
  if (item.kind === "trial") return ["  played rightly:", ...describeTrial(item.solution)];
  if (item.kind === "question") {
    return [
      ...item.expects.map((point) => `  expects: ${point}`),
      ...item.rejects.map((point) => `  rejects: ${point}`),
    ];
  }
  return [["  answer: ", good(item.expected), faint(` (${groundsOf(item)})`)]];
}

function groundsOf({ reason, rule, tier, action }: ScenarioItem): string {
  if (reason === "outOfScope") return `tier ${tier} does not grant ${action}`;
  if (reason === "invalidParams") return "its parameters are not valid";
  if (reason === "ruleNotEvaluated") return `rule ${rule} cannot be evaluated`;
  return rule ? `rule ${rule}` : "no rule applies";
}
