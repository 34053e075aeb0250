// Compiled, never run: it fails to compile when our shapes and the published ones part.
import type { HookInput, Settings, SyncHookJSONOutput } from "@anthropic-ai/claude-agent-sdk";
import type { HookEvent, HookOutput } from "../../../src/enforce/hook/events.js";
import type { HookSettings } from "../../../src/enforce/hook/settings.js";

type Fits<Wide, _Narrow extends Wide> = true;
/** Assignment allows extra members, so a misspelt optional one needs this. */
type HasOnlyKeysOf<Known, Ours> = (Ours extends unknown ? keyof Ours : never) extends keyof Known ? true : false;

type Name = HookEvent["hook_event_name"];
type TheirOutput = Extract<SyncHookJSONOutput["hookSpecificOutput"], { hookEventName: "PreToolUse" }>;
type TheirHook = Extract<NonNullable<Settings["hooks"]>[string][number]["hooks"][number], { type: "command" }>;

export type Checks = [
  Fits<HookInput["hook_event_name"], Name>,
  Fits<HookEvent, Extract<HookInput, { hook_event_name: Name }>>,
  Fits<SyncHookJSONOutput, HookOutput>,
  Fits<true, HasOnlyKeysOf<TheirOutput, HookOutput["hookSpecificOutput"]>>,
  Fits<Settings["hooks"], HookSettings["hooks"]>,
  Fits<true, HasOnlyKeysOf<TheirHook, HookSettings["hooks"][Name][number]["hooks"][number]>>,
];
