import type { VNode } from "preact";
import type { QueueItem } from "../../views/queue.js";
import type { Phrase } from "../../views/wording.js";
import { Icon } from "./icon.js";
import { Text } from "./text.js";

export function Badge({ of: [text, tone] }: { of: Phrase }): VNode {
  return (
    <span class={`badge ${tone}`}>
      {tone !== "plain" && <Icon name={tone} />}
      {text}
    </span>
  );
}

const STATES: Record<QueueItem["state"], Phrase> = {
  open: ["Not answered yet", "plain"],
  waiting: ["Waiting", "plain"],
  approved: ["Approved", "good"],
  offered: ["Offered", "good"],
  issued: ["Issued", "good"],
  spent: ["Approved and used", "good"],
  failed: ["Failed the exam", "bad"],
  denied: ["Denied", "bad"],
  blocked: ["Blocked", "bad"],
  revoked: ["Revoked", "bad"],
  withdrawn: ["Withdrawn", "plain"],
  lapsed: ["Lapsed", "plain"],
  closed: ["Closed", "plain"],
};

export const StateBadge = ({ state }: Pick<QueueItem, "state">): VNode => <Badge of={STATES[state]} />;

export function Scope({ scope }: { scope: string[] }): VNode {
  if (scope.length === 0) return <span class="muted">No operations</span>;
  return (
    <span class="chips">
      {scope.map((operation) => (
        <code key={operation}>
          <Text text={operation} />
        </code>
      ))}
    </span>
  );
}
