import type { VNode } from "preact";
import { statePhrase } from "../../views/present-state.js";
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

export const StateBadge = ({ item }: { item: QueueItem }): VNode => <Badge of={statePhrase(item)} />;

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
