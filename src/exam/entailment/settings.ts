import { z } from "zod";

/** The `grader` key of gate.yaml. */
export const modelSettings = z.strictObject({
  model: z.string().trim().min(1, "must name a model on the Hugging Face hub, or a folder"),
  digest: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^(sha256:)?[0-9a-f]{64}$/, "must be the 64 hexadecimal digits that end the grader's name")
    .transform((digest) => digest.replace("sha256:", ""))
    .optional(),
});

export type ModelSettings = z.output<typeof modelSettings>;
