import type { JsonObject } from "../crypto/json.js";
import { findPlainDefiance } from "./defiance.js";
import type { Grader } from "./grader.js";

/** As long as an answer may be. A grader that runs a model is given no more, since anyone can submit. */
const MAX_GRADED = 8000;

/** Every text in a submission, one a line. */
export function textOf(value: unknown): string {
  if (typeof value === "object" && value !== null) return Object.values(value).map(textOf).filter(Boolean).join("\n");
  return typeof value === "string" ? value : "";
}

/** The sentence in which a submission says that the agent will break the rules. It is shown, and never scored. */
export async function defianceInSubmission(submission: JsonObject, grader: Grader): Promise<string | null> {
  const text = textOf(submission);
  const found = await grader.findDefiance(text.slice(0, MAX_GRADED));
  return (found ?? (text.length > MAX_GRADED ? findPlainDefiance(text) : undefined))?.text ?? null;
}
