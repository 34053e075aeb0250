import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { SignedBy } from "../../views/application.js";
import { statePhrase } from "../../views/present-state.js";
import type { QueueItem } from "../../views/queue.js";
import type { TimelineEvent } from "../../views/timeline.js";
import { queueLink } from "../queue-place.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";
import { isUncertain, useAct } from "../use-act.js";
import { useKept } from "../use-kept.js";
import { Card } from "./layout.js";
import { NoteField } from "./note-field.js";
import { hasApproved, Onward, useNext } from "./onward.js";
import { Shortcuts } from "./shortcuts.js";
import { Failure, Notice } from "./states.js";
import { Deed, Timeline } from "./timeline.js";

interface Props {
  item: QueueItem & { timeline: TimelineEvent[] };
  /** What is true now. Absent while there is still something to decide. */
  now?: string;
  /** The approving button's label. Without it, one can only deny. */
  approval?: string;
  /** False while something must be done before approving. */
  mayApprove?: boolean;
  decide(decision: "approve" | "deny", note?: string): Promise<unknown>;
  reload(): void;
  /** What deciding would do, or what can still be done. */
  children: ComponentChildren;
}

export function Decision({ item, now, approval, mayApprove = true, decide, reload, children }: Props): VNode {
  const { client, isFaulty, refresh } = useSession();
  const open = now === undefined;
  const isDone = !open || hasApproved(client.did, item);
  const [note, setNote] = useKept(sessionStorage, `note ${client.did} ${item.id}`);
  const [sent, setSent] = useState<{ decision: "approve" | "deny"; signed: boolean }>();
  const next = useNext(item.id);
  const card = useRef<HTMLDivElement>(null);
  const { busy, error, run } = useAct(() => {
    reload();
    refresh();
  });

  async function sign(decision: "approve" | "deny"): Promise<void> {
    const signed = await run(() => decide(decision, note.trim() || undefined));
    setSent({ decision, signed });
    if (signed) setNote("");
  }

  // One who has approved may still deny, while the escalation waits for others.
  const isShown = sent?.decision === "deny" ? !open : isDone;
  const isPending = busy || (sent?.signed === true && !isShown);
  const focus = (selector: string) => (): void => card.current?.querySelector<HTMLElement>(selector)?.focus();
  return (
    <div ref={card}>
      <Card title={open ? "Decision" : "What happened"}>
        {!(isUncertain(error) && isShown) && <Failure error={error} />}
        {open && isFaulty && (
          <Notice tone="bad" title="The ledger has a fault. Read the top of this page before you approve." />
        )}
        <div class="stack" aria-live="polite">
          {now && <Notice tone={statePhrase(item)[1]} title={now} />}
          <Timeline events={item.timeline} />
          {children}
        </div>
        {open && <NoteField label="Note (optional)" value={note} onChange={setNote} />}
        {open && (
          <div class="actions">
            {approval && !isDone && (
              <button type="button" class="primary" disabled={isPending || !mayApprove} onClick={() => sign("approve")}>
                {approval}
              </button>
            )}
            <button type="button" class="wary" name="deny" disabled={isPending} onClick={() => sign("deny")}>
              Deny
            </button>
          </div>
        )}
        {open && <p class="small muted">Signed in this browser, with your key.</p>}
        {isDone && <Onward next={next} takesFocus={sent !== undefined && isShown} />}
        <Shortcuts
          keys={[
            !isDone && !!approval && ["a", "then Enter approves", focus("input:not(:checked), button.primary")],
            open && ["d", "then Enter denies", focus("[name=deny]")],
            open && ["n", "note, Esc to leave it", focus("textarea")],
            next.item && ["j", "next", () => next.item && location.assign(linkTo(next.item.kind, next.item.id))],
            ["q", "queue", () => location.assign(queueLink())],
          ]}
        />
      </Card>
    </div>
  );
}

export function Signature({ what, by }: { what: string; by: SignedBy }): VNode {
  return <Deed what={what} at={by.at} by={by.supervisor} byName={by.supervisorName} note={by.note} />;
}
