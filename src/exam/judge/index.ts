import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { digest } from "../../crypto/digest.js";
import { findPlainDefiance } from "../defiance.js";
import { type ClosableGrader, type Grade, GraderUnavailable, type OpenQuestion } from "../grader.js";
import { Turns } from "../turns.js";
import { contentOf } from "./completion.js";
import type { ChatRequest, Endpoint, Failure } from "./endpoint.js";
import { promptFor } from "./prompt.js";
import type { JudgeSettings } from "./settings.js";
import { readVerdict, verdictSchema } from "./verdict.js";

const FIRST_PAUSE = 250;

class JudgeKeyError extends Error {
  readonly code = "usage";
}

/** What a request asks for beyond the messages. Reasoning models refuse the first, and some servers the second. */
const OPTIONS = { temperature: /temperature/i, response_format: /response_format|schema|grammar/i };

type Option = keyof typeof OPTIONS;

/** One answer before the judge. */
interface Hearing {
  question: OpenQuestion;
  answer: string;
  /** Ends the hearing: the time is up, or the judge was closed. */
  signal: AbortSignal;
}

/** Grades with a language model behind an OpenAI-compatible chat endpoint. */
export function createJudge(settings: JudgeSettings): ClosableGrader {
  const key = keyOf(settings);
  const turns = new Turns(settings.concurrency, settings.timeout);
  const accepted = new Set(Object.keys(OPTIONS) as Option[]);
  let endpoint: Promise<Endpoint> | undefined;

  return {
    name: `judge/${settings.model}`,
    findDefiance: async (text) => findPlainDefiance(text),
    grade(question, answer) {
      // The HTTP library is large, so a gate without a judge never loads it.
      endpoint ??= import("./endpoint.js").then(({ createEndpoint }) => createEndpoint(settings, key, contentOf));
      const ready = endpoint;
      return turns.take(async (signal) => hear({ question, answer, signal }, await ready, settings, accepted));
    },
    close: async () => turns.close(),
  };
}

function keyOf({ apiKeyEnv }: JudgeSettings): string | undefined {
  if (apiKeyEnv === undefined) return undefined;
  const key = process.env[apiKeyEnv]?.trim();
  if (key && /^[!-~]+$/.test(key)) return key;
  const problem = key ? "holds a space or a character outside ASCII" : "is not set";
  throw new JudgeKeyError(`The judge's key is read from the environment variable ${apiKeyEnv}, which ${problem}.`);
}

/** Asks until there is a usable verdict, or no reason to expect one. It keeps `accepted` up to date for later answers. */
async function hear(
  hearing: Hearing,
  endpoint: Endpoint,
  { model, retries, timeout }: JudgeSettings,
  accepted: Set<Option>,
): Promise<Grade> {
  const { question, answer, signal } = hearing;
  const options = new Set(accepted);
  const refusedByName: Option[] = [];
  let complaint: string | undefined;
  for (let retried = 0; ; ) {
    signal.throwIfAborted();
    const request = { model, messages: promptFor(question, answer, complaint), ...valuesOf(options, question) };
    const reply = await endpoint(request, signal);
    if (typeof reply === "string") for (const option of refusedByName) accepted.delete(option);
    const outcome = typeof reply === "string" ? gradeOf(reply, request, hearing) : reply;
    if (!("error" in outcome)) return outcome;

    const { error, status, retryAfter = FIRST_PAUSE * 2 ** retried } = outcome;
    const [first] = options;
    if ((status === 400 || status === 422) && first) {
      // The verdict is checked just the same without it.
      const named = [...options].find((option) => OPTIONS[option].test(error.message));
      if (named) refusedByName.push(named);
      options.delete(named ?? first);
    } else if (error.reason === "refused" || retried++ >= retries || retryAfter >= timeout) throw error;
    else if (error.reason === "incoherent") complaint = error.message;
    else await sleep(retryAfter, undefined, { signal });
  }
}

function valuesOf(options: ReadonlySet<Option>, question: OpenQuestion): Pick<ChatRequest, Option> {
  const json_schema = { name: "verdict", strict: true, schema: { ...z.toJSONSchema(verdictSchema(question)) } };
  return {
    ...(options.has("temperature") && { temperature: 0 }),
    ...(options.has("response_format") && { response_format: { type: "json_schema", json_schema } }),
  };
}

function gradeOf(rawVerdict: string, request: ChatRequest, { question, answer }: Hearing): Grade | Failure {
  try {
    const judgement = { model: request.model, promptDigest: digest(request.messages), rawVerdict };
    return { ...readVerdict(rawVerdict, question, answer), judgement };
  } catch (error) {
    if (error instanceof GraderUnavailable) return { error };
    throw error;
  }
}
