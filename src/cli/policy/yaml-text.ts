import { isJsonObject } from "../../crypto/json.js";
import { HIDDEN_CHARACTER } from "../../views/visible-text.js";

const MAX_EXCERPT = 100;
const PLAIN_WORD = /^(?!(true|false|null|yes|no|on|off|y|n)$)[a-z]([\w.-]*\w)?$/i;

/** A JSON value as one line of YAML. Unlike the library's output, it has no invisible character and no unquoted phrase. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (isJsonObject(value)) {
    const pairs = Object.entries(value).map(([key, member]) => `${inline(key)}: ${inline(member)}`);
    return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
  }
  if (typeof value !== "string") return JSON.stringify(value);
  return PLAIN_WORD.test(value) ? value : quote(value);
}

/** The start of someone else's text, for a comment. The quotes keep it from passing for ours, or for an editor's directive. */
export function excerpt(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return quote(line.length > MAX_EXCERPT ? `${line.slice(0, MAX_EXCERPT)}…` : line);
}

function quote(text: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(HIDDEN_CHARACTER, (hidden) => hidden.split("").map(escaped).join(""));
}
