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
  line: number;
  message: string;
  fix?: string;
}

export function describeProblem({ file, line, message, fix }: Problem): string {
  return `${file}:${line}: ${message}${fix ? `; ${fix}` : ""}`;
}

export class InvalidFile extends Error {
  readonly code = "invalidFile";

  constructor(
    readonly problems: Problem[],
    options?: ErrorOptions,
  ) {
    super(problems.map(describeProblem).join("\n"), options);
  }
}

/** The file could not be opened at all. `cause` is the system's error. */
export class UnreadableFile extends InvalidFile {}

/** Proposes the known name nearest to a misspelt one, if any is near. */
export function didYouMean(name: string, known: readonly string[]): string | undefined {
  const folded = known.map((candidate) => candidate.toLowerCase());
  const nearest = folded.length > 0 ? closest(name.toLowerCase(), folded) : undefined;
  if (nearest === undefined || distance(name.toLowerCase(), nearest) > Math.max(2, name.length / 4)) return undefined;
  return `did you mean "${known[folded.indexOf(nearest)]}"?`;
}
