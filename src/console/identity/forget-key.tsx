import type { VNode } from "preact";
import { Confirm } from "../parts/confirm.js";

export function ForgetKey({ label, forgetKey }: { label: string; forgetKey(): Promise<void> }): VNode {
  return (
    <Confirm label={label} title="Remove the key from this browser?" confirm="Remove the key" act={forgetKey}>
      A key that was made here exists nowhere else, and cannot be recovered. What you signed with it stays in force.
    </Confirm>
  );
}
