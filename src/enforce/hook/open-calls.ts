import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../crypto/digest.js";
import { DAY } from "../../crypto/time.js";
import type { Result } from "../enforcer.js";

export interface OpenCall {
  decisionId: string;
  isSafeToRepeat: boolean;
  /** The hook asked for this decision, and has not heard it. */
  isUnanswered?: boolean;
}

export type CallId = [session: string, toolUse: string];

const OURS = /^[0-9a-f]{64}\.(open|succeeded|failed|unknown)$/;

/**
 * The calls that the gate may have allowed and has no report on, one file each, since every hook event is a new process.
 * A file's ending is the call's result, so one rename settles it, and only the first result counts. If a file is lost,
 * the gate takes the outcome as unknown.
 */
export class OpenCalls {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  add(id: CallId, call: OpenCall): void {
    writeFileSync(this.#file(id, "open"), JSON.stringify(call), { mode: 0o600 });
  }

  forget(id: CallId): void {
    rmSync(this.#file(id, "open"), { force: true });
  }

  /** Does nothing for a call that was refused, or has ended already. */
  end(id: CallId, resultOf: (call: OpenCall) => Result): void {
    const file = this.#file(id, "open");
    unlessGone(() => renameSync(file, this.#file(id, resultOf(read(file)))));
  }

  /** Passes each ended call to `report`, and forgets it unless that rejects. Calls that never ended go after a day. */
  async drain(report: (call: OpenCall, result: Result) => Promise<void>): Promise<void> {
    for (const name of readdirSync(this.folder)) {
      const state = OURS.exec(name)?.[1] as Result | "open" | undefined;
      const file = join(this.folder, name);
      if (state === "open") unlessGone(() => statSync(file).mtimeMs < Date.now() - DAY && rmSync(file));
      else if (state) {
        const call = unlessGone(() => read(file));
        if (call) await report(call, state);
        rmSync(file, { force: true });
      }
    }
  }

  #file(id: CallId, state: Result | "open"): string {
    return join(this.folder, `${digest(id)}.${state}`);
  }
}

const read = (file: string): OpenCall => JSON.parse(readFileSync(file, "utf8"));

/** Hooks run side by side, so another may have taken the file. A power cut may have left it empty. */
function unlessGone<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
