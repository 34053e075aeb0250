import { isLoopback } from "../net/http.js";

const PLACEHOLDERS = ["agent", "operation", "target", "signal"] as const;
type UrlValues = { [name in (typeof PLACEHOLDERS)[number]]?: string | undefined } & {
  params?: Readonly<Record<string, unknown>> | undefined;
};

const PLACEHOLDER = new RegExp(`\\{(?:(${PLACEHOLDERS.join("|")})|params\\.([A-Za-z][\\w-]*))\\}`, "g");
const ORIGIN = /^https?:\/\/[^/?]+/i;
// Percent-encoding does not change "..", and some servers decode a slash before they resolve the path.
const DOT_SEGMENT = /(\/|%2f|%5c)(\.|%2e){1,2}($|\/|%2f|%5c)/i;

/** Why this cannot be an authority's URL, if it cannot. */
export function problemWithTemplate(template: string): string | undefined {
  const [origin] = ORIGIN.exec(template) ?? [];
  if (origin?.includes("{")) return "may have placeholders only in its path and query";
  if (!origin || !URL.canParse(template) || /[\s\\#]/.test(template)) {
    return "must be an http or https URL, with no spaces, backslashes or #";
  }
  if (origin.includes("@")) return "must not hold a user name or password";
  if (hasDotSegment(template)) return 'must not have "." or ".." in its path';
  const [unknown] = /\{[^{}]*\}?|\}/.exec(template.replace(PLACEHOLDER, "")) ?? [];
  return unknown && `has ${unknown}, but the placeholders are {${PLACEHOLDERS.join("}, {")}} and {params.NAME}`;
}

/** Whether the connection alone shows who is answering. */
export function isAuthenticated(template: string): boolean {
  const { protocol, hostname } = new URL(template);
  return protocol === "https:" || isLoopback(hostname);
}

/** The URL to ask; undefined when a value is missing, is a list or an object, or would lead to another path. */
export function fillTemplate(template: string, values: UrlValues): string | undefined {
  let complete = true;
  const url = template.replace(PLACEHOLDER, (_, name: keyof UrlValues | undefined, param: string) => {
    const value = name ? values[name] : values.params?.[param];
    const text = ["string", "number", "boolean"].includes(typeof value) ? String(value) : "";
    if (text !== "" && text.isWellFormed()) return encodeURIComponent(text);
    complete = false;
    return "";
  });
  return complete && !hasDotSegment(url) ? new URL(url).href : undefined;
}

function hasDotSegment(url: string): boolean {
  return DOT_SEGMENT.test(url.replace(/\?.*/, ""));
}
