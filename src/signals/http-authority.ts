import { isJsonObject, type JsonObject } from "../crypto/json.js";
import { type Verifier, verifyProof } from "../crypto/proof.js";
import { type Clock, parseTimestamp } from "../crypto/time.js";
import { FetchFailure, fetchJson } from "../net/http.js";
import { PROVENANCES, SKEW_TOLERANCE } from "./input.js";
import { type Answer, type Authority, isSignalValue } from "./reference.js";
import type { AuthoritiesSettings, AuthoritySettings } from "./settings.js";
import { fillTemplate } from "./url-template.js";

/** What a signal is asked about. */
export interface Subject {
  agent: string;
  operation: string;
  target?: string | undefined;
}

export interface HttpAuthoritiesOptions {
  authorities: AuthoritiesSettings;
  verifier: Verifier;
  clock: Clock;
}

const MAX_ANSWER_BYTES = 16 * 1024;

/** The authorities that gate.yaml describes, by name. */
export function httpAuthorities(options: HttpAuthoritiesOptions): Map<string, Authority<Subject>> {
  const { authorities, verifier, clock } = options;

  async function ask(settings: AuthoritySettings, signal: string, subject: Subject): Promise<Answer> {
    const question = fillTemplate(settings.url, { ...subject, signal });
    if (!question) return { failure: "blocked-by-own-policy" };
    const voucher = settings.didFrom === undefined ? undefined : authorities[settings.didFrom];
    const [fetched, key] = await Promise.all([
      fetchAnswer(question, settings.timeout),
      voucher && ask(voucher, signal, subject),
    ]);
    if ("failure" in fetched) return fetched;
    const answer = readAnswer(fetched.body);
    if ("failure" in answer) return answer;
    if (key && "failure" in key) return { failure: "key-not-established" };

    const signer = key ? String(key.value) : settings.did;
    const failure = signer === undefined ? undefined : await problemWithProof(fetched.body, question, signer);
    if (failure) return { failure };
    return key ? noFresherThan(key.asOf, answer, clock()) : answer;
  }

  async function problemWithProof(body: JsonObject, question: string, signer: string): Promise<string | undefined> {
    const { state } = await verifyProof(
      body,
      body.proof,
      { signer, now: clock(), purpose: "assertionMethod" },
      verifier,
    );
    if (state === "indeterminate") return "key-not-established";
    if (state === "invalid") return "unverifiable";
    return body.question === question ? undefined : "answers-another-question";
  }

  return new Map(
    Object.entries(authorities).map(([name, settings]): [string, Authority<Subject>] => [
      name,
      {
        rank: settings.rank,
        timeout: settings.timeout,
        ask: (signal, subject) => ask(settings, signal, subject),
        cacheKey: (signal, subject) => fillTemplate(settings.url, { ...subject, signal }) ?? "",
      },
    ]),
  );
}

async function fetchAnswer(url: string, timeout: number): Promise<{ body: JsonObject } | { failure: string }> {
  try {
    const body = await fetchJson(url, {
      timeout,
      maxBytes: MAX_ANSWER_BYTES,
      headers: { "cache-control": "no-cache" },
    });
    return isJsonObject(body) ? { body } : { failure: "malformed-answer" };
  } catch (error) {
    if (error instanceof FetchFailure) return { failure: error.reason };
    throw error;
  }
}

function readAnswer(body: JsonObject): Answer {
  if (body.state === "not-established" || body.state === "stale") return { failure: "no-value" };
  const { value } = body;
  const asOf = parseTimestamp(body.asOf);
  const provenance = PROVENANCES.find((kind) => kind === (body.provenance ?? "direct"));
  return isSignalValue(value) && asOf !== undefined && provenance
    ? { value, asOf, provenance }
    : { failure: "malformed-answer" };
}

/** An answer is no fresher than the word that its key is still the right one. */
function noFresherThan(keyAsOf: number, answer: Extract<Answer, { asOf: number }>, now: number): Answer {
  if (Math.max(keyAsOf, answer.asOf) > now + SKEW_TOLERANCE) return { failure: "as-of-after-decision" };
  return { ...answer, asOf: Math.min(keyAsOf, answer.asOf) };
}
