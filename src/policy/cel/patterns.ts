import { RE2JS, RE2JSException } from "re2js";
import type { Budget } from "./budget.js";

export type PatternSyntax = "regex" | "glob";

const MAX_GLOB_ALTERNATIVES = 256;

/** The compiled pattern, or what is wrong with it. */
export function compilePattern(syntax: PatternSyntax, pattern: string): RE2JS | string {
  const globs = syntax === "glob" ? expandBraces(pattern) : [];
  if (!globs) return `its braces spell more than ${MAX_GLOB_ALTERNATIVES} patterns`;
  try {
    // Without DOTALL, a newline in a folder's name would escape `**`.
    if (syntax === "glob") return RE2JS.compile(`^(?:${globs.map(globToRegex).join("|")})$`, RE2JS.DOTALL);
    return RE2JS.compile(pattern);
  } catch (error) {
    if (error instanceof RE2JSException) return error.message;
    throw error;
  }
}

/** Innermost first: `{a,{b,c}}.txt` gives `a.txt`, `b.txt` and `c.txt`. */
function expandBraces(pattern: string): string[] | undefined {
  const globs = new Set([pattern]);
  for (const glob of globs) {
    const braces = /\{([^{},]*,[^{}]*)\}/.exec(glob);
    if (!braces) continue;
    globs.delete(glob);
    const [before, after] = [glob.slice(0, braces.index), glob.slice(braces.index + braces[0].length)];
    for (const choice of (braces[1] as string).split(",")) globs.add(before + choice + after);
    if (globs.size > MAX_GLOB_ALTERNATIVES) return undefined;
  }
  return [...globs];
}

/** Glob libraries compile to look-aheads, which RE2 cannot run and on which JavaScript's own engine backtracks. */
function globToRegex(glob: string): string {
  const segments = glob.split("/").filter((segment, index, all) => segment !== "**" || all[index - 1] !== "**");
  const parts = segments.map((segment, index) => {
    const slash = index === 0 || (index === 1 && segments[0] === "**") ? "" : "/";
    if (segment !== "**") return slash + segment.replace(/\*+|\?|[^*?]+/g, tokenToRegex);
    if (index > 0) return "(?:/.*)?";
    return segments.length === 1 ? ".*" : "(?:.*/)?";
  });
  return parts.join("");
}

const tokenToRegex = (token: string): string =>
  token === "?" ? "[^/]" : token.startsWith("*") ? "[^/]*" : RE2JS.quote(token);

/** A pattern that is computed comes from an agent or an authority, and may have been made to be slow. */
const DISCOUNT = { written: 16, computed: 4 };

/** A match costs the text's length times the pattern's size, less a discount. */
export function stepsToMatch(regex: RE2JS | undefined, length: number, origin: keyof typeof DISCOUNT): number {
  return 10 + Math.floor((length * (regex?.programSize() ?? 1)) / DISCOUNT[origin]);
}

/** Matches text against patterns for one expression, and keeps those that its author wrote compiled. */
export class Patterns {
  readonly #compiled = new Map<string, RE2JS | undefined>();

  constructor(private readonly written: ReadonlySet<unknown>) {}

  /** Undefined if the pattern is not valid. */
  test(syntax: PatternSyntax, pattern: string, text: string, budget: Budget): boolean | undefined {
    const isWritten = this.written.has(pattern);
    budget.patterns ??= new Map();
    const known = isWritten ? this.#compiled : budget.patterns;
    const key = `${syntax} ${pattern}`;
    if (!known.has(key)) {
      if (!isWritten) budget.spend(stepsToCompile(syntax, pattern));
      const compiled = compilePattern(syntax, pattern);
      known.set(key, typeof compiled === "string" ? undefined : compiled);
    }
    const regex = known.get(key);
    budget.spend(stepsToMatch(regex, text.length + pattern.length, isWritten ? "written" : "computed"));
    return regex?.test(text);
  }
}

/** Counted repeats and braces multiply a pattern's size, up to RE2's limit of 1,000 and ours. */
function stepsToCompile(syntax: PatternSyntax, pattern: string): number {
  const factors =
    syntax === "glob"
      ? (pattern.match(/,/g) ?? []).map(() => 2)
      : (pattern.match(/[{,]\d+/g) ?? []).map((count) => Math.max(1, Number(count.slice(1))));
  const most = syntax === "glob" ? MAX_GLOB_ALTERNATIVES : 1000;
  const copies = factors.reduce((product, factor) => Math.min(most, product * factor), 1);
  return 1000 + 20 * pattern.length * copies + Math.floor(pattern.length ** 2 / 16);
}
