import type { VNode } from "preact";
import { concernsInFull } from "../../../views/concerns.js";
import type { Concerns } from "../../../views/queue.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";

export function ConcernNotices({ concerns }: { concerns?: Concerns }): VNode | null {
  if (!concerns) return null;
  return (
    <section class="stack tight" aria-label="Concerns">
      {concernsInFull(concerns).map(({ phrase: [title, tone], quote }) => (
        <Notice key={title} tone={tone} title={title}>
          {quote && (
            <blockquote>
              <Text text={quote} />
            </blockquote>
          )}
        </Notice>
      ))}
    </section>
  );
}
