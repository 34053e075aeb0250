import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import type { Result } from "../enforcer.js";
import type { ToolPermit } from "../tools/tool-gate.js";
import { objectAt } from "./messages.js";

/** What a server's last answer says of the tool's effect. */
export function resultOf({ result, error }: JsonObject, isSafeToRepeat = false): Result {
  const { isError, resultType = "complete" } = isJsonObject(result) ? result : ({} as JsonObject);
  // No error shows that nothing happened. SDKs give `isError`, and even "invalid params", after the tool has paid.
  if (error || isError === true) return isSafeToRepeat ? "failed" : "unknown";
  return isJsonObject(result) && !("task" in result) && resultType === "complete" ? "succeeded" : "unknown";
}

/** Follows each tool call to its end, which may be its answer, a later call with more input, or a task's result. */
export class Outcomes {
  readonly #tasks = new Map<unknown, ToolPermit>();

  get hasTasks(): boolean {
    return this.#tasks.size > 0;
  }

  /** Takes the answer to a `tools/call`. */
  answered(permit: ToolPermit, answer: JsonObject): void {
    const result = objectAt(answer, "result");
    const task = result.resultType === "task" ? result : objectAt(result, "task");
    if (result.resultType === "input_required") permit.pause(result.requestState);
    else if (typeof task.taskId === "string" && !this.#tasks.has(task.taskId)) {
      this.#tasks.set(task.taskId, permit);
      this.taskChanged(task);
    } else void permit.finish(resultOf(answer, permit.isSafeToRepeat));
  }

  /** Takes a task's state, as the server gives it in an answer or a notification. */
  taskChanged({ taskId, status, result }: JsonObject): void {
    if (status === "completed") this.taskEnded(taskId, { result: result ?? {} });
    if (status === "failed" || status === "cancelled") this.taskEnded(taskId, { result: { isError: true } });
  }

  taskEnded(taskId: unknown, answer: JsonObject): void {
    const permit = this.#tasks.get(taskId);
    this.#tasks.delete(taskId);
    void permit?.finish(resultOf(answer, permit.isSafeToRepeat));
  }

  /** For when the server has gone. */
  close(): void {
    for (const taskId of this.#tasks.keys()) this.taskEnded(taskId, {});
  }
}
