import { grantExpiry } from "../../gate/grants.js";
import type { ReasonOf } from "../../protocol/reasons.js";
import { notRequired, observed } from "../../signals/input.js";
import { reservationHasLapsed } from "../history/series.js";
import type { ActionQuery } from "../query.js";
import { type Check, denyFor } from "./check.js";

/** A presented grant is ours, is for this action, is unused, and has not expired. */
export const checkGrant: Check = async ({ sql, query, now, agent, held, costly }) => {
  if (!query.redemption) return { inputs: [notRequired("consumption")] };
  const position = query.redemption.granted?.position ?? -1;
  let problem = grantProblem(query, now, agent.authority?.issuedPosition);
  // Holds follow the grant, so one given while its action was reversible would escape them.
  if (!problem && held && costly && !query.redemption.granted?.costly) problem = "grantExpired";
  if (!problem && held?.policy.history.size && (await reservationHasLapsed(sql, position))) problem = "grantExpired";
  const input = observed("consumption", { source: "ledger", now, satisfies: !problem, reason: problem ?? "unused" });
  return { inputs: [input], verdict: denyFor(problem) };
};

/** A grant from before `issuedPosition` was given under an earlier credential, and ended with it. */
export function grantProblem(
  { redemption, actionDigest }: ActionQuery,
  now: number,
  issuedPosition = 0,
): ReasonOf<"grant"> | undefined {
  if (!redemption) return undefined;
  const { granted } = redemption;
  if (granted?.outcome !== "ALLOW") return "grantInvalid";
  if (granted.action_digest !== actionDigest) return "grantMismatch";
  if (granted.redeemer !== null) return "grantUsed";
  return now >= grantExpiry(granted.at) || granted.position < issuedPosition ? "grantExpired" : undefined;
}
