import { isJsonObject, type JsonObject } from "../crypto/json.js";
import { type Verifier, verifyProof } from "../crypto/proof.js";
import { type Clock, parseTimestamp } from "../crypto/time.js";
import { FetchFailure, fetchJson } from "../net/http.js";
import { PROVENANCES, SKEW_TOLERANCE } from "./input.js";
import type { Answer, SignalAuthority } from "./reference.js";
import type { AuthoritiesSettings, AuthoritySettings } from "./settings.js";
import { fillTemplate } from "./url-template.js";
import { isSignalValue, MAX_VALUE_BYTES } from "./values.js";

/** What a signal is asked about. */
export interface Subject {
  agent: string;
  operation: string;
  target?: string | undefined;
  /** With defaults filled in and paths normalised. */
  params?: Readonly<Record<string, unknown>> | undefined;
}

export interface HttpAuthoritiesOptions {
  authorities: AuthoritiesSettings;
  verifier: Verifier;
  clock: Clock;
}

const MALFORMED = { failure: "malformed-answer" };

/** The authorities that gate.yaml describes, by name. */
export function httpAuthorities(options: HttpAuthoritiesOptions): Map<string, SignalAuthority<Subject>> {
  const { authorities, verifier, clock } = options;

  async function ask(settings: AuthoritySettings, signal: string, subject: Subject): Promise<Answer> {
    const question = fillTemplate(settings.url, { ...subject, signal });
    if (!question) return { failure: "blocked-by-own-policy" };
    const voucher = settings.didFrom === undefined ? undefined : authorities[settings.didFrom];
    const askedAt = clock();
    const [fetched, key] = await Promise.all([
      fetchAnswer(question, settings),
      voucher && ask(voucher, signal, subject),
    ]);
    if ("failure" in fetched) return fetched;
    const { body } = fetched;
    if (settings.answer === "body") return isSignalValue(body) ? { value: body, asOf: askedAt } : MALFORMED;
    if (!isJsonObject(body)) return MALFORMED;
    const answer = readAnswer(body);
    if ("failure" in answer) return answer;
    if (key && "failure" in key) return { failure: "key-not-established" };

    const signer = key ? String(key.value) : settings.did;
    const failure = signer === undefined ? undefined : await problemWithProof(body, question, signer);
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
    Object.entries(authorities).map(([name, settings]): [string, SignalAuthority<Subject>] => [
      name,
      {
        rank: settings.rank,
        timeout: settings.timeout,
        cache: settings.cache === true,
        ask: (signal, subject) => ask(settings, signal, subject),
        cacheKey: (signal, subject) => fillTemplate(settings.url, { ...subject, signal }) ?? "",
      },
    ]),
  );
}

async function fetchAnswer(
  url: string,
  { timeout, answer, tokenEnv }: AuthoritySettings,
): Promise<{ body: unknown } | { failure: string }> {
  const headers: Record<string, string> = { "cache-control": "no-cache" };
  if (tokenEnv !== undefined) {
    const token = process.env[tokenEnv]?.trim() ?? "";
    // Checked here because the error for a bad header would quote the token.
    if (!/^[ -~]+$/.test(token)) return { failure: "token-not-set" };
    headers.authorization = `Bearer ${token}`;
  }
  try {
    // The body of a 202 or a 206 is not the thing that was asked for.
    const status = answer === "body" ? 200 : undefined;
    return { body: await fetchJson(url, { timeout, maxBytes: MAX_VALUE_BYTES, headers, status }) };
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
  return isSignalValue(value) && asOf !== undefined && provenance ? { value, asOf, provenance } : MALFORMED;
}

/** An answer is no fresher than the answer that named its key. */
function noFresherThan(keyAsOf: number, answer: Extract<Answer, { asOf: number }>, now: number): Answer {
  if (Math.max(keyAsOf, answer.asOf) > now + SKEW_TOLERANCE) return { failure: "as-of-after-decision" };
  return { ...answer, asOf: Math.min(keyAsOf, answer.asOf) };
}
