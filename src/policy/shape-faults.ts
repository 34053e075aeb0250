import type { z } from "zod";
import { didYouMean, type Fault, nameOf, type Path } from "./problems.js";

type Issue = z.core.$ZodIssue;

/** Gives a scalar as its author typed it: `3.10`, where the value is 3.1. */
type SourceAt = (path: Path) => string | undefined;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

/** Checks data against a schema, and says what is wrong in the words of someone who writes YAML. */
export function checkShape<Output>(
  schema: z.ZodType<Output>,
  data: unknown,
  sourceAt: SourceAt,
): { value: Output } | { faults: Fault[] } {
  // Only the error map sees the schema that refused a key, and so which keys it knows.
  const knownKeys = new Map<string[], string[]>();
  const result = schema.safeParse(data, {
    reportInput: true,
    error: (issue) => {
      if (issue.code === "unrecognized_keys") knownKeys.set(issue.keys, Object.keys((issue.inst as z.ZodObject).shape));
      return requirement(issue);
    },
  });
  if (result.success) return { value: result.data };

  function faultsOf(issue: Issue, base: Path): Fault[] {
    const path = [...base, ...issue.path];
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => unknownKey(path, key, knownKeys.get(issue.keys) ?? []));
    }
    const inner = issue.code === "invalid_key" ? issue.issues : intendedBranch(issue);
    return inner?.flatMap((each) => faultsOf(each, path)) ?? [wrongValue(issue, path, sourceAt(path))];
  }
  return { faults: result.error.issues.flatMap((issue) => faultsOf(issue, [])) };
}

function requirement(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}`;
    case "invalid_union":
      return "has none of the forms it may take";
    case "too_small":
      if (issue.origin === "number") return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
      return issue.minimum === 1 ? "must not be empty" : undefined;
    case "too_big":
      return issue.origin === "number"
        ? `must be at most ${issue.maximum}`
        : `must not be longer than ${issue.maximum}`;
    default:
      return undefined;
  }
}

/** The issues of the union branch that the author most likely meant: the right kind of value, with the fewest issues. */
function intendedBranch(issue: Issue): Issue[] | undefined {
  if (issue.code !== "invalid_union") return undefined;
  const isOtherKind = (inner: Issue): boolean =>
    inner.path.length === 0 && /^invalid_(type|value|union)$/.test(inner.code);
  return issue.errors.filter((branch) => !branch.some(isOtherKind)).sort((a, b) => a.length - b.length)[0];
}

function unknownKey(path: Path, key: string, known: string[]): Fault {
  const message = `unknown key "${key}"${path.length > 0 ? ` in ${nameOf(path)}` : ""}`;
  return { path: [...path, key], message, fix: didYouMean(key, known) ?? `the keys here are ${known.join(", ")}` };
}

function wrongValue(issue: Issue, path: Path, source: string | undefined): Fault {
  const name = nameOf(path);
  const { input } = issue;
  if (issue.code !== "custom" && input === undefined) return { path, message: `${name} is missing`, fix: "add it" };
  if (input === null && source && /^(~|null)$/i.test(source)) {
    return { path, message: `${name} has no value`, fix: `if ${source} is text, write it in quotes: "${source}"` };
  }
  if (input === null) return { path, message: `${name} has no value`, fix: "give it one, or remove it" };
  if (issue.message === `must be ${KINDS.string}` && !Array.isArray(input)) {
    return typeof input === "object"
      ? { path, message: `${name} must be text`, fix: 'put it in quotes if it holds ": " or starts with "{"' }
      : { path, message: `${name} is read as the ${typeof input} ${input}`, fix: `write it in quotes: "${source}"` };
  }
  return { path, message: `${name} ${issue.message}`, fix: evidentFix(issue) };
}

function evidentFix(issue: Issue): string | undefined {
  if (typeof issue.input !== "string") return undefined;
  if (issue.code === "invalid_value") return didYouMean(issue.input, issue.values.map(String));
  const wantsNumber = issue.code === "invalid_type" && issue.expected === "number";
  return wantsNumber && /^-?[\d.]+$/.test(issue.input) ? "write it without quotes" : undefined;
}
