import { closest, distance } from "fastest-levenshtein";

export type Path = readonly PropertyKey[];

/** A mistake, placed by the keys that lead to it. */
export interface Fault {
  path: Path;
  message: string;
  fix?: string;
}

/** A mistake, placed by file and line. */
export interface Problem {
  file: string;
  /** 0 when it concerns the whole file. */
  line: number;
  message: string;
  fix?: string;
}

export const placeOf = ({ file, line }: Problem): string => (line > 0 ? `${file}:${line}` : file);
export const adviceOf = ({ message, fix }: Pick<Problem, "message" | "fix">): string =>
  fix ? `${message}; ${fix}` : message;

/** A path as messages show it: `rules[2].when`. */
export function nameOf(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "") || "the file";
}

export class InvalidFile extends Error {
  readonly code = "invalidFile";

  constructor(
    readonly problems: Problem[],
    options?: ErrorOptions,
  ) {
    super(problems.map((problem) => `${placeOf(problem)}: ${adviceOf(problem)}`).join("\n"), options);
  }
}

/** The file could not be opened at all. `cause` is the system's error. */
export class UnreadableFile extends InvalidFile {}

/** Proposes the known name nearest to a misspelt one, if any is near. */
export function didYouMean(name: string, known: readonly string[]): string | undefined {
  const folded = known.map((candidate) => candidate.toLowerCase());
  const nearest = folded.length > 0 ? closest(name.toLowerCase(), folded) : undefined;
  if (nearest === undefined || distance(name.toLowerCase(), nearest) > Math.ceil(name.length / 4)) return undefined;
  return `did you mean "${known[folded.indexOf(nearest)]}"?`;
}
