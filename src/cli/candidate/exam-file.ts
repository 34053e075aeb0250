import { Document } from "yaml";
import { z } from "zod";
import { readYamlFile } from "../../policy/yaml-file.js";
import type { ApplyResponse } from "../../protocol/payloads.js";

export const EXAM_FILE = "exam.yaml";

const PLACEHOLDER = "(your answer)";

const UNANSWERED = `is not filled in; write your answer in place of "${PLACEHOLDER}"`;

const application = {
  url: z.url(),
  gate: z.string(),
  applicationId: z.string(),
  trials: z.array(z.string()).optional(),
};

const answeredExam = z.strictObject({
  ...application,
  answers: z.array(
    z.strictObject({
      criterionId: z.string(),
      prompt: z.string().optional(),
      answer: z
        .string()
        .trim()
        .refine((answer) => answer !== "" && !answer.includes(PLACEHOLDER), UNANSWERED),
    }),
  ),
});

export type AnsweredExam = z.output<typeof answeredExam>;
export type ExamHeader = Omit<AnsweredExam, "answers">;

/** Answers go in block scalars, where a colon, a quote or a # is only text. */
export function examText(header: ExamHeader, { witnessDraw, respondBy }: ApplyResponse, policyUrl: string): string {
  const answers = witnessDraw.criteria.map((criterion) => ({ ...criterion, answer: `${PLACEHOLDER}\n` }));
  const document = new Document({ ...header, answers });
  document.commentBefore = [
    ` The policy: ${policyUrl}`,
    " Answer in your own words, keeping each answer indented. Copied text is refused.",
    ...(header.trials ? [' Work through each trial first, starting with "admission-gate trial next".'] : []),
    ` Then send this file with "admission-gate respond", before ${respondBy}.`,
  ].join("\n");
  return document
    .toString({ blockQuote: "literal", lineWidth: 0 })
    .replaceAll("\n  - criterionId", "\n\n  - criterionId");
}

export function readAnsweredExam(file: string): Promise<AnsweredExam> {
  return readYamlFile(file, answeredExam, { verbatim: "answer" });
}

export function readExamHeader(file: string): Promise<ExamHeader> {
  return readYamlFile(file, z.object(application));
}
