import { isAbsolute } from "node:path";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";

// The parts of Claude Code's hook messages that we use. A test holds them against the types in its SDK.

export interface BeforeCall {
  hook_event_name: "PreToolUse";
  session_id: string;
  tool_use_id: string;
  tool_name: string;
  tool_input: unknown;
  cwd: string;
}

export interface AfterCall {
  hook_event_name: "PostToolUse" | "PostToolUseFailure";
  session_id: string;
  tool_use_id: string;
}

/** Also lists the calls that never ran, which have no event of their own. */
export interface AfterBatch {
  hook_event_name: "PostToolBatch";
  session_id: string;
  tool_calls: { tool_use_id: string }[];
}

export type HookEvent = BeforeCall | AfterCall | AfterBatch;

/** It never says "allow", which would skip the user's own permission rules. */
export interface HookOutput {
  hookSpecificOutput:
    | { hookEventName: "PreToolUse"; permissionDecision: "deny"; permissionDecisionReason: string }
    | { hookEventName: "PreToolUse"; updatedInput: JsonObject };
}

const MAX_EVENT_BYTES = 64 * 1024 * 1024;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isFolder = (value: unknown): boolean => isText(value) && isAbsolute(value);
const isCalls = (value: unknown): boolean => Array.isArray(value) && value.every((call) => isText(call?.tool_use_id));

const CALL = { session_id: isText, tool_use_id: isText };
const MEMBERS: Record<HookEvent["hook_event_name"], Record<string, (value: unknown) => boolean>> = {
  PreToolUse: { ...CALL, tool_name: isText, tool_input: isJsonObject, cwd: isFolder },
  PostToolUse: CALL,
  PostToolUseFailure: CALL,
  PostToolBatch: { session_id: isText, tool_calls: isCalls },
};

const unreadable = (problem: string): Error =>
  Object.assign(new Error(`standard input is not a hook event: ${problem}`), { code: "invalidEvent" });

/** Undefined for an event that is none of ours. */
export async function readEvent(input: AsyncIterable<Buffer>): Promise<HookEvent | undefined> {
  const event = parse(await readAll(input));
  if (!isJsonObject(event) || !isText(event.hook_event_name)) throw unreadable("it has no hook_event_name");
  if (!Object.hasOwn(MEMBERS, event.hook_event_name)) return undefined;
  for (const [name, holds] of Object.entries(MEMBERS[event.hook_event_name as keyof typeof MEMBERS])) {
    if (!holds(event[name])) throw unreadable(`its ${name} is missing or of the wrong kind`);
  }
  return event as unknown as HookEvent;
}

async function readAll(input: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of input) {
    size += chunk.length;
    if (size > MAX_EVENT_BYTES) throw unreadable(`it is over ${MAX_EVENT_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Not our strict parser: Claude Code holds just what this gives, and a tool's result may be any text. */
function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw unreadable("it is not JSON");
  }
}
