import { createRequire } from "node:module";
import { styleText } from "node:util";
import { visible } from "../views/visible-text.js";

export interface JsonOption {
  json?: boolean;
}

/** A wrong call or an unreadable file: exit 2. */
export class UsageError extends Error {
  readonly code = "usage";
}

/** Text with our own colour codes. Control characters in any other text are escaped before it is printed. */
class Styled {
  constructor(
    readonly style: Parameters<typeof styleText>[0],
    readonly text: string,
  ) {}
}

export type Span = string | Styled;
export type Line = Span | Span[];

export const good = (text: string): Span => new Styled("green", text);
export const bad = (text: string): Span => new Styled("red", text);
export const caution = (text: string): Span => new Styled("yellow", text);
export const strong = (text: string): Span => new Styled("bold", text);
export const faint = (text: string): Span => new Styled("dim", text);

const textOf = (span: Span): string => visible(typeof span === "string" ? span : span.text);

function render(span: Span): string {
  const coloured = typeof span !== "string" && process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? styleText(span.style, textOf(span)) : textOf(span);
}

/** Prints lines for a person. Control and invisible characters are shown, never obeyed. */
export function say(...lines: Line[]): void {
  process.stdout.write(lines.map((line) => `${[line].flat().map(render).join("")}\n`).join(""));
}

export function warn(message: string): void {
  process.stderr.write(`${visible(message)}\n`);
}

/** One line of JSON. What JSON.stringify leaves raw but a terminal would obey is escaped too. */
export function printJson(value: unknown): void {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, escaped)}\n`);
}

/** Prints `value` under `--json`, and otherwise the lines that describe it. */
export function print(options: JsonOption, value: unknown, describe: () => Line[]): void {
  if (options.json) printJson(value);
  else say(...describe());
}

/** Aligns rows in columns. */
export function table(rows: Span[][]): Line[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, textOf(cell).length);
  }
  const gapAfter = (cell: Span, column: number): string => " ".repeat((widths[column] ?? 0) - textOf(cell).length + 2);
  return rows.map((row) => row.flatMap((cell, i) => (i < row.length - 1 ? [cell, gapAfter(cell, i)] : [cell])));
}

/** Indents a user's text, so that it cannot imitate the command's own output. */
export function quoted(text: string): Line[] {
  return text.split(/\r?\n/).map((line) => [faint("  │ "), line]);
}

export interface Progress {
  update(done: number, total: number): void;
  stop(): void;
}

/** A bar on standard error. It draws nothing into a pipe. */
export function progressBar(label: string): Progress {
  // Loaded here, since every command imports this file and few draw a bar.
  const { SingleBar }: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
  const bar = new SingleBar({ format: `${label} {bar} {value}/{total}`, clearOnComplete: true });
  return {
    update: (done, total) => (bar.isActive ? bar.update(done) : bar.start(total, done)),
    stop: () => bar.stop(),
  };
}

const WRONG_CALL = /^(usage|invalidFile|invalidJson|key(Missing|Unreadable|Exists)|E(NOENT|ACCES|ISDIR|NOTDIR|EXIST))$/;

/** Prints a failure and returns the exit status. An error with a `code` is an expected one, and gets no stack trace. */
export function reportFailure(error: unknown, { json }: JsonOption): number {
  const { code, message, stack } = error as NodeJS.ErrnoException;
  warn(`admission-gate: ${code ? message : stack}`);
  if (code && json) printJson({ error: { code, message } });
  return WRONG_CALL.test(code ?? "") ? 2 : 1;
}

/** A word of a command that the reader may paste into a shell. */
export const forShell = (word: string): string =>
  /^[\w@./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
