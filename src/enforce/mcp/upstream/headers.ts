import { isJsonObject, type JsonObject } from "../../../crypto/json.js";
import { subschemasOf } from "../../../policy/types/json-schema.js";
import { NumberLiteral } from "../../tools/exact-json.js";
import { objectAt, revisionOf } from "../messages.js";

/** Since revision 2026-07-28, a request repeats parts of its body in headers, for gateways to route by. */
export class MirroredHeaders {
  /** By tool, the arguments that its schema marks with `x-mcp-header`. */
  readonly #marked = new Map<unknown, { header: string; keys: string[] }[]>();

  /** Takes note of a `tools/list` result. */
  learn({ tools }: JsonObject): void {
    for (const { name, inputSchema } of Array.isArray(tools) ? tools.filter(isJsonObject) : []) {
      const marked = [...subschemasOf(inputSchema)].flatMap(([{ "x-mcp-header": header }, path]) =>
        typeof header === "string" ? { header, keys: path.filter((_, i) => i % 2 === 1).map(String) } : [],
      );
      this.#marked.set(name, marked);
    }
  }

  /** Made from the message as it was judged. A client's own headers are never passed on. */
  for(message: JsonObject): Record<string, string> {
    const revision = revisionOf(message);
    if (!revision) return {};
    const { name, uri, taskId, arguments: given } = objectAt(message, "params");
    const marked = (message.method === "tools/call" && this.#marked.get(name)) || [];
    const values = [
      ["mcp-protocol-version", revision],
      ["mcp-method", message.method],
      ["mcp-name", name ?? uri ?? taskId],
      ...marked.map(({ header, keys }) => [`mcp-param-${header}`, keys.reduce(memberOf, given)]),
    ];
    return Object.fromEntries(
      values.flatMap(([header, value]) => {
        const scalar = value instanceof NumberLiteral ? (value.value ?? value.text) : value;
        return scalar === undefined || typeof scalar === "object" ? [] : [[header, encoded(String(scalar))]];
      }),
    );
  }
}

const memberOf = (value: unknown, key: string): unknown =>
  isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;

function encoded(text: string): string {
  const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !text.startsWith("=?base64?");
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}
