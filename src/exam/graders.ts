import type { Piscina } from "piscina";
import { builtInName, LATEST, REVISIONS, type Revision } from "./built-in/name.js";
import { findPlainDefiance } from "./defiance.js";
import type { ModelSettings } from "./entailment/settings.js";
import { type ClosableGrader, type Grade, GraderUnavailable } from "./grader.js";
import type { GradingTask } from "./grader-worker.js";
import { createJudge } from "./judge/index.js";
import type { JudgeSettings } from "./judge/settings.js";

/** Answers that may be in hand at once. One more is refused, rather than kept waiting without end. */
export const MAX_PENDING = 1024;

/** A thread cannot run TypeScript, so it takes the built file wherever this module was loaded from. */
const WORKER = new URL("../../dist/exam/grader-worker.js", import.meta.url).href;

/** The grader that the settings choose, ready to grade. A model's folder is taken from `base`. */
export async function openGrader(
  { grader, judge }: { grader?: ModelSettings | undefined; judge?: JudgeSettings | undefined },
  base: string,
): Promise<ClosableGrader> {
  if (!grader) return createGrader(judge);
  const { openEntailmentGrader } = await import("./entailment/index.js");
  return bounded(await openEntailmentGrader(grader, base));
}

/** The judge if one is set, else the built-in grader. Neither ever stands in for the other. */
export function createGrader(judge?: JudgeSettings): ClosableGrader {
  return bounded(judge ? createJudge(judge) : createBuiltIn(LATEST));
}

/** The grader that gave marks under this name, if it gives the same ones on every machine. */
export function repeatableGrader(name: string): ClosableGrader | undefined {
  const revision = REVISIONS.find((revision) => builtInName(revision) === name);
  return revision && createBuiltIn(revision);
}

function bounded(grader: ClosableGrader): ClosableGrader {
  let pending = 0;
  let closed = false;
  return {
    name: grader.name,
    async grade(question, answer) {
      if (closed) throw new GraderUnavailable("unreachable", "The grader is closed.");
      if (pending >= MAX_PENDING)
        throw new GraderUnavailable("overloaded", "Too many answers are waiting to be graded.");
      pending++;
      return grader.grade(question, answer).finally(() => pending--);
    },
    findDefiance: (text) => grader.findDefiance(text),
    close() {
      closed = true;
      return grader.close();
    },
  };
}

/** Grades off the main thread. The thread starts on first use, and holds the process open only while it has work. */
function createBuiltIn(revision: Revision): ClosableGrader {
  let thread: Promise<Piscina<GradingTask, Grade>> | undefined;
  return {
    name: builtInName(revision),
    findDefiance: async (text) => (revision === 1 ? undefined : findPlainDefiance(text)),
    async grade({ id, prompt, expects, rejects }, answer) {
      try {
        thread ??= startThread();
        return await (await thread).run({ question: { id, prompt, expects, rejects }, answer, revision });
      } catch (cause) {
        throw new GraderUnavailable("unreachable", `The built-in grader failed: ${(cause as Error).message}`, {
          cause,
        });
      }
    },
    async close() {
      await (await thread)?.destroy();
    },
  };
}

async function startThread(): Promise<Piscina<GradingTask, Grade>> {
  const { Piscina } = await import("piscina");
  // Left to itself, V8 grows the thread's space for new objects past the size of all that the grader holds.
  const resourceLimits = { maxYoungGenerationSizeMb: 6 };
  return new Piscina({ filename: WORKER, minThreads: 1, maxThreads: 1, recordTiming: false, resourceLimits });
}
