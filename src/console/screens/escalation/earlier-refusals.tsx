import type { VNode } from "preact";
import type { EarlierRefusal } from "../../../views/escalation.js";
import { eventPhrase } from "../../../views/timeline-wording.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";
import { Deed } from "../../parts/timeline.js";
import { linkTo } from "../../route.js";

export function EarlierRefusals({ refusals }: { refusals: EarlierRefusal[] }): VNode | null {
  if (refusals.length === 0) return null;
  return (
    <section class="stack tight" aria-label="Earlier refusals">
      {refusals.map(({ id, action: { target, params, resource }, same, event }) => (
        <Notice
          key={id}
          tone={same ? "bad" : "caution"}
          title={same ? "This same action was refused before" : "A similar action was refused before"}
        >
          {!same && (
            <code>
              <Text text={JSON.stringify({ target, params, resource })} />
            </code>
          )}
          <Deed what={eventPhrase(event)[0]} {...event} />
          <a href={linkTo("escalation", id)}>Open that request</a>
        </Notice>
      ))}
    </section>
  );
}
