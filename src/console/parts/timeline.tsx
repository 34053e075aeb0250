import type { VNode } from "preact";
import type { TimelineEvent } from "../../views/timeline.js";
import { eventPhrase } from "../../views/timeline-wording.js";
import { useSession } from "../session.js";
import { Icon } from "./icon.js";
import { shortId, Text } from "./text.js";
import { ExactTime } from "./time.js";

export function Timeline({ events }: { events: TimelineEvent[] }): VNode {
  return (
    <ol class="timeline" aria-label="Timeline">
      {events.map((event, i) => {
        const [what, tone] = eventPhrase(event);
        return (
          <li key={i} class={tone}>
            <Icon name={tone} />
            <Deed what={what} {...event} />
          </li>
        );
      })}
    </ol>
  );
}

/** What was done, by whom and when, with their note. */
export function Deed({ what, at, by, byName, note }: { what: string } & Omit<TimelineEvent, "step">): VNode {
  const isYou = by === useSession().client.did;
  return (
    <div class="stack tight">
      <p>
        <strong>{what}</strong>
        {by && " by "}
        {by && <Text text={isYou ? "you" : (byName ?? shortId(by))} />},{" "}
        <span class="when muted">
          <ExactTime at={at} />
        </span>
      </p>
      {note && (
        <blockquote>
          <Text text={note} />
        </blockquote>
      )}
    </div>
  );
}
