import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../crypto/time.js";
import type { Decision } from "../protocol/payloads.js";

const FIRST_PAUSE = 50;
/** Each question is a ledger entry, so the pauses grow. */
const LONGEST_PAUSE = 2 * SECOND;

interface Wait {
  /** On the clock of `performance.now()`. */
  until: number;
  isWanted?(): boolean;
}

/** Asks again for as long as an earlier attempt at the same action is running, and the wait allows. */
export async function whileInProgress(first: Decision, ask: () => Promise<Decision>, wait: Wait): Promise<Decision> {
  let decision = first;
  for (let pause = FIRST_PAUSE; decision.reason === "attemptInProgress"; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    const left = wait.until - performance.now();
    if (left <= 0) break;
    await sleep(Math.min(pause, left));
    if (wait.isWanted?.() === false) break;
    decision = await ask();
  }
  return decision;
}
