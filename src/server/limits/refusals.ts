import { SECOND } from "../../crypto/time.js";
import { TaskError } from "../../protocol/errors.js";

/** A request that was turned away for the gate's sake, with nothing evaluated. */
export class TurnedAway extends TaskError {
  constructor(
    readonly reason: "rateLimited" | "overloaded" | "stopping",
    message: string,
    retryAfter: number,
  ) {
    super("unavailable", message, { retryable: true, retryAfter });
  }

  override get httpStatus(): number {
    return this.reason === "rateLimited" ? 429 : 503;
  }
}

export const rateLimited = (what: "address" | "key", renewsAt: number): TurnedAway =>
  new TurnedAway("rateLimited", `Too many requests have come from this ${what}. Try again within a minute.`, renewsAt);

export const tooManyBytes = (what: "address" | "key", renewsAt: number): TurnedAway =>
  new TurnedAway("rateLimited", `Too much data has come from this ${what}. Try again within a minute.`, renewsAt);

export const overloaded = (now: number): TurnedAway =>
  new TurnedAway("overloaded", "The gate is busy. Send the same request again.", now + SECOND);

export const stopping = (now: number): TurnedAway =>
  new TurnedAway("stopping", "The gate is stopping. Send the same request again.", now + SECOND);
