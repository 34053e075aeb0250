import { SECOND } from "../../crypto/time.js";
import type { HookEvent } from "./events.js";

interface CommandHook {
  type: "command";
  command: string;
  /** In seconds. */
  timeout: number;
  onFailure?: "block";
}

export interface HookSettings {
  hooks: Record<HookEvent["hook_event_name"], { hooks: CommandHook[] }[]>;
}

/** Claude Code waits this much longer than the hook does, so that the hook ends first and says why. */
const MARGIN = 10 * SECOND;

const quoted = (word: string): string => (/^[\w/.:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Claude Code's settings that run this command line on every tool call. `timeout` is the hook's, in milliseconds. */
export function settingsFor(words: string[], timeout: number): HookSettings {
  // A preloaded module that printed one line would make Claude Code ignore our answer, and run the tool.
  const command = `NODE_OPTIONS= ${words.map(quoted).join(" ")}`;
  const seconds = Math.ceil((timeout + MARGIN) / SECOND);
  // After a call there is nothing to block, and status 2 would end the agent's turn.
  const after: CommandHook = { type: "command", command: `${command} || exit 1`, timeout: seconds };
  // These block when Node is missing or killed. The shell's way also works where `onFailure` is not yet known.
  const before: CommandHook = { ...after, command: `${command} || exit 2`, onFailure: "block" };
  return {
    hooks: {
      PreToolUse: [{ hooks: [before] }],
      PostToolUse: [{ hooks: [after] }],
      PostToolUseFailure: [{ hooks: [after] }],
      PostToolBatch: [{ hooks: [after] }],
    },
  };
}
