import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { operation as operationName, name as paramName } from "../../policy/schema/values.js";
import { subschemasOf } from "../../policy/types/json-schema.js";
import { visible } from "../../views/visible-text.js";
import { pathGuesser } from "./mcp-paths.js";
import { type Conversion, flatten, listOf, membersOf } from "./mcp-schema.js";
import { convert } from "./mcp-types.js";
import { excerpt } from "./yaml-text.js";

const MAX_OPERATION_LENGTH = 200;
const SCHEMAS_PER_PARAM = 500;

export interface ToolParam {
  name: string;
  description?: unknown;
  type: JsonObject;
  isOptional: boolean;
  hasPath: boolean;
}

/** A tool, as an action of a policy. */
export interface ToolAction {
  operation: string;
  description?: unknown;
  isReadOnly: boolean;
  isIdempotent: boolean;
  params: ToolParam[];
  /** What its input schema has that `params` lacks. */
  leftOut: string[];
}

/** The tools that a policy can declare, and why it cannot declare the others. */
export function actionsOf(tools: unknown[], prefix: string): { actions: ToolAction[]; leftOut: string[] } {
  const actions = new Map<string, ToolAction>();
  const leftOut: string[] = [];
  for (const tool of tools) {
    if (!isJsonObject(tool) || typeof tool.name !== "string" || tool.name === "") {
      leftOut.push("a tool with no name");
      continue;
    }
    const operation = prefix + tool.name;
    if (!isDeclarable(operation)) leftOut.push(`the tool ${excerpt(tool.name)}, whose name cannot be an operation's`);
    else if (actions.has(operation)) leftOut.push(`a second tool named ${excerpt(tool.name)}`);
    else actions.set(operation, actionOf(operation, tool));
  }
  return { actions: [...actions.values()], leftOut };
}

/** A name with invisible characters could pass for another in a rule. */
function isDeclarable(operation: string): boolean {
  const isPlain = operation.isWellFormed() && visible(operation) === operation && operation !== "__proto__";
  return isPlain && operation.length <= MAX_OPERATION_LENGTH && operationName.safeParse(operation).success;
}

function actionOf(
  operation: string,
  { name: tool, description, inputSchema: root, annotations }: JsonObject,
): ToolAction {
  const newConversion = (): Conversion => ({ root, dropped: new Set(), budget: SCHEMAS_PER_PARAM });
  const [whole, open] = [newConversion(), new Set([root])];
  const { properties, required, anyOf, oneOf } = flatten(root, whole, open);
  const members = membersOf(properties);
  const isPath = pathGuesser(
    String(tool),
    members.map(([name]) => name),
  );
  const params: ToolParam[] = [];
  const leftOut = [...whole.dropped, ...(anyOf || oneOf ? ["the input's alternative forms (anyOf or oneOf)"] : [])];

  for (const [name, schema] of members) {
    if (!paramName.safeParse(name).success) {
      leftOut.push(`the parameter ${excerpt(name)}, whose name a policy cannot declare`);
      continue;
    }
    const conversion = newConversion();
    const type = convert(schema, conversion, { name, depth: 0, open, isPath });
    if (type.type === undefined) {
      leftOut.push(`the parameter ${name}, which has no type that a policy can declare`);
      continue;
    }
    if (conversion.dropped.size > 0)
      leftOut.push(`from the type of ${name}, ${[...conversion.dropped].map(excerpt).join(", ")}`);
    params.push({
      name,
      type,
      description: isJsonObject(schema) ? schema.description : undefined,
      isOptional: !listOf(required).includes(name),
      hasPath: [...subschemasOf(type)].some(([inner]) => inner.format === "path"),
    });
  }
  const hints = isJsonObject(annotations) ? annotations : {};
  const [isReadOnly, isIdempotent] = [hints.readOnlyHint === true, hints.idempotentHint === true];
  return { operation, description, isReadOnly, isIdempotent, params, leftOut };
}
