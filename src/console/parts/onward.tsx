import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { QueueItem } from "../../views/queue.js";
import { queueFilters, queueLink } from "../queue-place.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";
import { useRead } from "../use-read.js";
import { PAGE_SIZE } from "./paged.js";
import { AgentName } from "./text.js";

export interface Next {
  isKnown: boolean;
  item?: QueueItem;
}

/** What waits for this supervisor after `id`, under the queue's filters. After the last comes the first. */
export function useNext(id: string): Next {
  const { client } = useSession();
  const place = useRef(0);

  async function read(): Promise<QueueItem | null> {
    const { state, decided, after, ...filters } = queueFilters();
    // A page of decided items says nothing about where to start among those that wait.
    for (const from of new Set([state || decided ? undefined : after, undefined])) {
      const { items } = await client.list({ ...filters, state: "waiting", after: from, limit: PAGE_SIZE + 1 });
      const waiting = items.filter((item) => item.id === id || !hasApproved(client.did, item));
      const own = waiting.findIndex((item) => item.id === id);
      if (own >= 0) place.current = own;
      const others = waiting.filter((item) => item.id !== id);
      const next = others[place.current] ?? others[0];
      if (next) return next;
    }
    return null;
  }

  const { value, error } = useRead(read, id);
  return { isKnown: value !== undefined || error !== undefined, item: value ?? undefined };
}

export const hasApproved = (did: string, item: QueueItem): boolean =>
  item.kind === "escalation" && item.approvedBy.includes(did);

/** With `takesFocus`, Enter goes on to the next item, or to the queue if there is none. */
export function Onward({ next: { item, isKnown }, takesFocus }: { next: Next; takesFocus: boolean }): VNode {
  const links = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (takesFocus && isKnown) links.current?.querySelector("a")?.focus();
  }, [takesFocus, isKnown]);

  return (
    <div class="actions" ref={links}>
      {item && (
        <a class="button primary" href={linkTo(item.kind, item.id)}>
          Next: <AgentName {...item} />
        </a>
      )}
      <a class="button" href={queueLink()}>
        Back to the queue
      </a>
    </div>
  );
}
