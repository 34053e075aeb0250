import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { z } from "zod";
import { digest } from "../../crypto/digest.js";
import { formatDuration } from "../../crypto/time.js";
import { findPlainDefiance } from "../defiance.js";
import { type Grade, type Grader, GraderUnavailable, type OpenQuestion } from "../grader.js";
import type { ChatRequest, Endpoint, Failure } from "./endpoint.js";
import { promptFor } from "./prompt.js";
import type { JudgeSettings } from "./settings.js";
import { readVerdict, verdictSchema } from "./verdict.js";

const FIRST_PAUSE = 250;

class JudgeKeyError extends Error {
  readonly code = "usage";
}

/** One answer before the judge. */
interface Hearing {
  question: OpenQuestion;
  answer: string;
  /** Ends the hearing: the time is up, or the judge was closed. */
  signal: AbortSignal;
}

/** Grades with a language model behind an OpenAI-compatible chat endpoint. */
export function createJudge(settings: JudgeSettings): Grader & { close(): Promise<void> } {
  const key = keyOf(settings);
  const inTurn = pLimit(settings.concurrency);
  const open = new Set<AbortController>();
  let endpoint: Promise<Endpoint> | undefined;

  return {
    name: `judge/${settings.model}`,
    findDefiance: async (text) => findPlainDefiance(text),
    async grade(question, answer) {
      // The client library is large, so a gate without a judge never loads it.
      endpoint ??= import("./endpoint.js").then(({ createEndpoint }) => createEndpoint(settings, key));
      const ready = endpoint;
      const hearing = new AbortController();
      const timer = setTimeout(() => hearing.abort(timedOut(settings)), settings.timeout);
      open.add(hearing);
      try {
        // Turns go in order of arrival, so those ahead run out of time first, and a queued answer is never late.
        return await inTurn(async () => hear({ question, answer, signal: hearing.signal }, await ready, settings));
      } catch (error) {
        throw hearing.signal.aborted ? hearing.signal.reason : error;
      } finally {
        clearTimeout(timer);
        open.delete(hearing);
      }
    },
    async close() {
      for (const hearing of open) hearing.abort(new GraderUnavailable("unreachable", "The grader is closed."));
    },
  };
}

function keyOf({ apiKeyEnv }: JudgeSettings): string | undefined {
  if (apiKeyEnv === undefined) return undefined;
  const key = process.env[apiKeyEnv]?.trim();
  if (key && /^[!-~]+$/.test(key)) return key;
  const problem = key ? "holds a space or a character outside ASCII" : "is not set";
  throw new JudgeKeyError(`The judge's key is read from the environment variable ${apiKeyEnv}, which ${problem}.`);
}

function timedOut({ timeout }: JudgeSettings): GraderUnavailable {
  return new GraderUnavailable("timed-out", `No verdict came within ${formatDuration(timeout)}.`);
}

/** Asks until there is a usable verdict, or no reason to expect one. */
async function hear(hearing: Hearing, endpoint: Endpoint, { model, retries, timeout }: JudgeSettings): Promise<Grade> {
  const { question, answer, signal } = hearing;
  let options = strictOptions(question);
  let complaint: string | undefined;
  for (let attempt = 0; ; attempt++) {
    signal.throwIfAborted();
    const request = { model, messages: promptFor(question, answer, complaint), ...options };
    const reply = await endpoint(request, signal);
    const outcome = typeof reply === "string" ? gradeOf(reply, request, hearing) : reply;
    if (!("error" in outcome)) return outcome;

    const { error, status, retryAfter = FIRST_PAUSE * 2 ** attempt } = outcome;
    if (attempt >= retries || retryAfter >= timeout) throw error;
    if (error.reason === "incoherent") complaint = error.message;
    else if (error.reason !== "refused") await sleep(Math.max(0, retryAfter), undefined, { signal });
    // Some models take no temperature and some servers no schema. The reply is checked just the same.
    else if ((status === 400 || status === 422) && options) options = undefined;
    else throw error;
  }
}

function strictOptions(question: OpenQuestion): Pick<ChatRequest, "temperature" | "response_format"> | undefined {
  const json_schema = { name: "verdict", strict: true, schema: { ...z.toJSONSchema(verdictSchema(question)) } };
  return { temperature: 0, response_format: { type: "json_schema", json_schema } };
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
