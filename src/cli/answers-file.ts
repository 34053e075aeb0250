import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { parseJson } from "../crypto/json.js";
import { LABELS, type Label } from "../exam/calibration.js";
import type { Criterion, Policy } from "../policy/policy.js";
import { didYouMean, InvalidFile, type Problem } from "../policy/problems.js";
import { UsageError } from "./output.js";

/** One line of an answers file. */
export interface Entry {
  line: number;
  /** As the file spells it. */
  criterion: string;
  question: Criterion;
  answer: string;
  label?: Label;
  kind?: string;
}

const MAX_BYTES = 64 * 1024 * 1024;
/** What the gate accepts in a response. */
const MAX_ANSWER = 8000;
const MAX_PROBLEMS = 20;

/** Exports write an empty cell as null or "". */
const optionalWord = z
  .string("must be a string")
  .nullish()
  .transform((text) => text?.trim().toLowerCase() || undefined);

const unlabelled = z.object(
  {
    criterion: z.string("must be given, as a string"),
    answer: z
      .string("must be given, as a string")
      .refine(
        (text) => [...text.slice(0, 2 * MAX_ANSWER + 1)].length <= MAX_ANSWER,
        "is longer than the gate accepts: 8,000 characters",
      ),
  },
  'each line must be one object, such as {"criterion": "...", "answer": "..."}',
);

const labelled = unlabelled.extend({
  label: optionalWord.pipe(z.enum(LABELS, "must be correct, wrong or copy").optional()),
  kind: optionalWord,
});

type Fields = z.ZodType<Omit<Entry, "line" | "question">>;

/** Reads JSON Lines. Every line is checked before any is graded, so that no call to a judge is wasted. */
export async function readAnswers(file: string, policy: Policy, { labels }: { labels: boolean }): Promise<Entry[]> {
  const content = await readText(file);
  if (content.trimStart().startsWith("[")) {
    throw new UsageError(`${file} holds a JSON array; write one object on each line, as jq -c '.[]' does`);
  }
  const entries: Entry[] = [];
  const problems: Problem[] = [];
  for (const [index, text] of content.split(/\r\n?|\n/).entries()) {
    if (!text.trim()) continue;
    const read = readLine(text.trim(), labels ? labelled : unlabelled, policy);
    if ("message" in read) problems.push({ file, line: index + 1, ...read });
    else entries.push({ line: index + 1, ...read });
    if (problems.length === MAX_PROBLEMS) break;
  }
  if (problems.length > 0) throw new InvalidFile(problems);
  return entries;
}

async function readText(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch((cause: Error) => {
    throw new UsageError(`cannot read ${file}: ${cause.message}`, { cause });
  });
  if (bytes.length > MAX_BYTES) throw new UsageError(`${file} is larger than 64 MiB; split it`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new UsageError(`${file} is not UTF-8; save it as UTF-8`, { cause });
  }
}

type Mistake = Pick<Problem, "message" | "fix">;

function readLine(text: string, fields: Fields, policy: Policy): Omit<Entry, "line"> | Mistake {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    return { message: `cannot read the line: ${(error as Error).message}`, fix: "write one JSON object on each line" };
  }
  const { data, error } = fields.safeParse(value);
  if (error) return { message: error.issues.map(({ path, message }) => [...path, message].join(" ")).join("; ") };
  const question = findQuestion(data.criterion.trim(), policy);
  return "message" in question ? question : { ...data, question };
}

function findQuestion(criterion: string, policy: Policy): Criterion | Mistake {
  const prefix = `${policy.id}/${policy.version}#`;
  const id = criterion.startsWith(prefix) ? criterion.slice(prefix.length) : criterion;
  const question = policy.criteria.find((candidate) => candidate.id === id);
  if (question) return question;

  const name = JSON.stringify(criterion.slice(0, 100));
  if (id.includes("#")) return { message: `${name} is not of this policy and version`, fix: `its ids begin ${prefix}` };
  if (policy.scenarios.some((scenario) => scenario.id === id)) {
    return { message: `${name} is a scenario`, fix: "only open questions go to a grader" };
  }
  const known = policy.criteria.map((candidate) => candidate.id);
  return { message: `the policy has no criterion ${name}`, fix: didYouMean(id.slice(0, 100), known) };
}
