import { findParty, type Settings } from "../../gate/settings.js";

/** Whose budget and room a request uses. Agents are strangers here: anyone can make a key. */
export type Role = "stranger" | "relyingParty" | "supervisor";

/** A key on both lists gets the larger budget. */
export function roleOf({ relyingParties, supervisors }: Settings, did: string | undefined): Role {
  if (findParty(relyingParties, did)) return "relyingParty";
  return findParty(supervisors, did) ? "supervisor" : "stranger";
}
