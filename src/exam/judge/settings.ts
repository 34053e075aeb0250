import { z } from "zod";
import { durationSchema } from "../../crypto/duration.js";
import { MINUTE } from "../../crypto/time.js";

const baseUrl = z
  .url({ protocol: /^https?$/, error: "must be an http or https URL, such as http://127.0.0.1:11434/v1", abort: true })
  .refine(
    (url) => !/#|\/\/[^/]*@|[?&][^=&]*(key|token|secret|password|sig)[^=&]*=/i.test(url),
    "must have no fragment, password or key; a key goes in an environment variable",
  )
  .transform((url) => url.replace(/(\/chat\/completions)?\/?(?=\?|$)/, ""));

function count(least: number, most: number): z.ZodInt {
  const hint = `must be a whole number from ${least} to ${most}`;
  return z.int(hint).min(least, hint).max(most, hint);
}

/** The `judge` key of gate.yaml. */
export const judgeSettings = z.strictObject({
  url: baseUrl,
  model: z.string().trim().min(1, "must name a model"),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not the key itself")
    .optional(),
  /** The time that one answer may take once its turn has come, with every retry. In milliseconds once parsed. */
  timeout: durationSchema(10 * MINUTE).prefault("60s"),
  retries: count(0, 10).default(2),
  concurrency: count(1, 64).default(4),
});

export type JudgeSettings = z.output<typeof judgeSettings>;
