import type { Writable } from "node:stream";
import { type Logger, pino } from "pino";
import { type Clock, MINUTE } from "../crypto/time.js";
import { adviceOf, type Problem, placeOf } from "../policy/problems.js";
import { visible } from "../views/visible-text.js";

/** Lines with one message and one code. */
export const MAX_ALIKE_PER_MINUTE = 100;
export const MAX_UNREAD_BYTES = 1024 * 1024;

/** A log that can neither fill a disk nor hold up a request. A line's `skipped` counts those like it that were left out. */
export function createLog(stream: Writable & { isTTY?: boolean }, level: string, clock: Clock = Date.now): Logger {
  const kinds = new Map<string, { minute: number; written: number; skipped: number }>();
  // A closed pipe or a full disk ends the log, not the gate.
  stream.on("error", () => {});
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: {
        logMethod([first, second], write) {
          const [fields, message] = typeof first === "string" ? [{}, first] : [first as { code?: string }, second];
          const [name, minute] = [`${message} ${fields.code}`, Math.floor(clock() / MINUTE)];
          const kind = kinds.get(name) ?? { minute, written: 0, skipped: 0 };
          kinds.set(name, kind);
          if (kind.minute !== minute) Object.assign(kind, { minute, written: 0 });
          if (kind.written >= MAX_ALIKE_PER_MINUTE || stream.writableLength > MAX_UNREAD_BYTES) {
            kind.skipped++;
            return;
          }
          write.call(this, { ...fields, skipped: kind.skipped || undefined }, message);
          kind.written++;
          kind.skipped = 0;
        },
      },
    },
    { write: (line) => stream.write(stream.isTTY ? visible(line) : line) },
  );
}

/** Warns of each place where YAML read something other than what was probably meant. */
export function logMisreadings(log: Logger, files: readonly { warnings: Problem[] }[]): void {
  for (const problem of files.flatMap(({ warnings }) => warnings))
    log.warn({ at: placeOf(problem), why: adviceOf(problem) }, "a value may not be what was meant");
}
