import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { SignedBy } from "../../views/application.js";
import { useSession } from "../session.js";
import { useAct } from "../use-act.js";
import { Card } from "./layout.js";
import { NoteField } from "./note-field.js";
import { Failure, Notice } from "./states.js";
import { shortId, Text } from "./text.js";
import { Time } from "./time.js";

interface Props {
  /** Whether there is still something to decide. */
  open: boolean;
  /** The approving button's label. Without it, one can only deny. */
  approval?: string;
  /** False while something must be done before approving. */
  mayApprove?: boolean;
  decide(decision: "approve" | "deny", note?: string): Promise<unknown>;
  reload(): void;
  /** What deciding would do, or what was decided. */
  children: ComponentChildren;
}

export function Decision({ open, approval, mayApprove = true, decide, reload, children }: Props): VNode {
  const { isFaulty, refresh } = useSession();
  const [note, setNote] = useState("");
  const [signed, setSigned] = useState(false);
  const onward = useRef<HTMLAnchorElement>(null);
  const { busy, error, run } = useAct(() => {
    reload();
    refresh();
  });
  const sign = async (decision: "approve" | "deny"): Promise<void> =>
    setSigned(await run(() => decide(decision, note.trim() || undefined)));

  useEffect(() => {
    if (signed && !open) onward.current?.focus();
  }, [signed, open]);

  return (
    <Card title="Decision">
      <Failure error={error} />
      {open && isFaulty && (
        <Notice tone="bad" title="The ledger has a fault. Read the top of this page before you approve." />
      )}
      <div class="stack" aria-live="polite">
        {children}
      </div>
      {open && <NoteField label="Note (optional)" value={note} onChange={setNote} />}
      {open ? (
        <div class="actions">
          {approval && (
            <button
              type="button"
              class="primary"
              disabled={busy || signed || !mayApprove}
              onClick={() => sign("approve")}
            >
              {approval}
            </button>
          )}
          <button type="button" class="wary" disabled={busy || signed} onClick={() => sign("deny")}>
            Deny
          </button>
          <span class="small muted">Signed in this browser, with your key.</span>
        </div>
      ) : (
        <div class="actions">
          <a ref={onward} class="button" href="#/queue">
            Back to the queue
          </a>
        </div>
      )}
    </Card>
  );
}

export function Signature({ what, by }: { what: string; by: SignedBy }): VNode {
  const isYou = by.supervisor === useSession().client.did;
  return (
    <div class="stack tight">
      <p>
        <strong>{what}</strong> by <Text text={isYou ? "you" : (by.supervisorName ?? shortId(by.supervisor))} />,{" "}
        <Time at={by.at} />.
      </p>
      {by.note && (
        <blockquote>
          <Text text={by.note} />
        </blockquote>
      )}
    </div>
  );
}
