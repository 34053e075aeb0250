import { z } from "zod";
import { formatDuration, MINUTE, parseDuration } from "./time.js";

/** A duration in a file that people write: `30m` there, milliseconds in the program. */
export function durationSchema(longest = Infinity): z.ZodType<number, string> {
  const form =
    longest === Infinity
      ? "must be a duration such as 90s, 30m, 12h or 30d"
      : `must be a duration such as ${longest > MINUTE ? "90s" : "3s"} or 500ms, of at most ${formatDuration(longest)}`;
  return z
    .string(form)
    .transform((text) => parseDuration(text) ?? 0)
    .refine((milliseconds) => milliseconds > 0 && milliseconds <= longest, form);
}
