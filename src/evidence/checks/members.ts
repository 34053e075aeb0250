import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { PARTS, STEPS } from "../bundle.js";
import { ensure } from "./checklist.js";

/** These objects only hold the parts together, so no signature would notice a member slipped into one. */
export function nothingAdded(bundle: JsonObject): void {
  const entries = isJsonObject(bundle.entries) ? bundle.entries : {};
  onlyMembers(bundle, PARTS);
  onlyMembers(entries, STEPS);
  for (const proven of Object.values(entries).filter(isJsonObject)) onlyMembers(proven, ["entry", "inclusion"]);
}

function onlyMembers(object: JsonObject, known: readonly string[]): void {
  const added = Object.keys(object).find((name) => !known.includes(name));
  ensure(added === undefined, `nothing signs its member "${added?.slice(0, 64)}"`);
}
