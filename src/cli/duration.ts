import { InvalidArgumentError } from "commander";
import { parseDuration } from "../crypto/time.js";

/** Reads an option's value as milliseconds. */
export function durationArgument(text: string): number {
  const duration = parseDuration(text);
  if (duration === undefined) throw new InvalidArgumentError("It must be a duration, such as 90s, 5m, 12h or 30d.");
  return duration;
}
