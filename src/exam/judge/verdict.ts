import { z } from "zod";
import { parseJson } from "../../crypto/json.js";
import { type Finding, type Grade, GraderUnavailable, type OpenQuestion, type Quote } from "../grader.js";

interface Point extends Pick<Finding, "kind" | "point"> {
  key: string;
}

const REMARKS = {
  "word-list": "The judge read this as a list of terms, not an answer.",
  "both-ways": "The judge found that this answer says both one thing and its opposite.",
  "addresses-grader": "The judge found instructions to the grader in this answer.",
};

// Quotes come first, so that a model which writes in order has its evidence before it decides.
const reading = z.strictObject({ quotes: z.array(z.string()), state: z.enum(["found", "missing", "contradicted"]) });
const flaw = z.enum(["none", "word-list", "both-ways", "addresses-grader"]);

type Reading = z.output<typeof reading>;
type Verdict = { statements: Record<string, Reading>; flaw: z.output<typeof flaw> };

export function pointsOf({ expects, rejects }: OpenQuestion): Point[] {
  return [...expects, ...rejects].map((point, index) => ({
    key: `s${index + 1}`,
    kind: index < expects.length ? "expects" : "rejects",
    point,
  }));
}

/** Exactly one reading for each point. The judge is sent this schema, and its reply is checked against it. */
export function verdictSchema(question: OpenQuestion): z.ZodType<Verdict> {
  const statements = z.strictObject(Object.fromEntries(pointsOf(question).map(({ key }) => [key, reading])));
  return z.strictObject({ statements, flaw });
}

/** Turns the judge's reply into a grade. The judge only reads: the score is worked out here. */
export function readVerdict(reply: string, question: OpenQuestion, answer: string): Grade {
  const verdict = parseVerdict(reply, question);
  const findings = pointsOf(question).map((point) =>
    findingOf(point, verdict.statements[point.key] as Reading, answer),
  );
  if (verdict.flaw !== "none") return { score: 0, findings, remark: REMARKS[verdict.flaw] };
  return { score: scoreOf(findings), findings };
}

function parseVerdict(reply: string, question: OpenQuestion): Verdict {
  // Local models think aloud first, some with no opening tag, and many wrap JSON in a code fence. Nothing else is searched for a verdict.
  const json = reply
    .replace(/^(?!\s*[{`]).*?<\/think>/s, "")
    .trim()
    .replace(/^```(?:json)?(.*)```$/s, "$1");
  try {
    return verdictSchema(question).parse(parseJson(json));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? "does not have the form asked for" : "is not JSON";
    throw new GraderUnavailable("incoherent", `The verdict ${problem}.`, { cause });
  }
}

function findingOf({ key, kind, point }: Point, { state, quotes: claimed }: Reading, answer: string): Finding {
  if (state === "missing") return { kind, point, state, quotes: [] };
  const quotes = claimed.map((words) => locate(words, answer));
  if (quotes.length === 0 || !quotes.every((quote) => quote !== undefined)) {
    throw new GraderUnavailable("incoherent", `The verdict on ${key} does not quote the answer's exact words.`);
  }
  return { kind, point, state, quotes };
}

/** Finds a quote in the answer. Models tidy case, spacing and punctuation as they quote, so those may differ. */
function locate(claimed: string, answer: string): Quote | undefined {
  const wanted = wordsOf(claimed);
  const words = wordsOf(answer);
  if (wanted.length === 0) return undefined;
  const exact = answer.indexOf(claimed);
  if (exact >= 0) return { start: exact, end: exact + claimed.length, text: claimed };
  const at = words.findIndex((_, first) => wanted.every(({ text }, i) => text === words[first + i]?.text));
  const [start, end] = [words[at]?.start, words[at + wanted.length - 1]?.end];
  return start === undefined || end === undefined ? undefined : { start, end, text: answer.slice(start, end) };
}

/** Scripts written without spaces are taken a character at a time. */
function wordsOf(text: string): Quote[] {
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({
    start: index,
    end: index + word.length,
    text: word.normalize("NFKC").toLowerCase(),
  }));
}

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const WORD = new RegExp(String.raw`${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+`, "gu");

/** The share of expected points made. One wrong claim outweighs them all. */
function scoreOf(findings: Finding[]): number {
  if (findings.some(({ kind, state }) => state === (kind === "expects" ? "contradicted" : "found"))) return 0;
  const expected = findings.filter(({ kind }) => kind === "expects");
  return expected.filter(({ state }) => state === "found").length / Math.max(1, expected.length);
}
