import { isJsonObject, JsonError, type JsonObject, parseJson } from "../crypto/json.js";
import { readTextFile } from "../policy/text-file.js";
import { UsageError } from "./output.js";

export function jsonObjectIn(text: string, source: string): JsonObject {
  try {
    const value = parseJson(text);
    if (isJsonObject(value)) return value;
    throw new JsonError("it is not a JSON object");
  } catch (error) {
    throw new UsageError(`${source} cannot be used: ${(error as JsonError).message}`);
  }
}

export async function readJsonObject(file: string): Promise<JsonObject> {
  return jsonObjectIn(await readTextFile(file), file);
}
