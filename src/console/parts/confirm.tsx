import type { ComponentChildren, VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { useAct } from "../use-act.js";
import { NoteField } from "./note-field.js";
import { Failure } from "./states.js";

interface Props {
  /** The label of the button that opens the dialog. */
  label: string;
  title: ComponentChildren;
  /** The label of the button that confirms. */
  confirm: string;
  needsReason?: boolean;
  act(reason: string): Promise<unknown>;
  afterwards?(): void;
  children: ComponentChildren;
}

/** A button for something that cannot be undone. */
export function Confirm({ label, title, confirm, needsReason, act, afterwards, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [reason, setReason] = useState("");
  const { busy, error, run } = useAct();

  async function goAhead(): Promise<void> {
    if (await run(() => act(reason.trim()))) dialog.current?.close();
  }

  return (
    <>
      <button type="button" class="wary" onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={titleId} onClose={afterwards}>
        <div class="stack">
          <h2 id={titleId}>{title}</h2>
          <div class="muted">{children}</div>
          {needsReason && <NoteField label="Reason" value={reason} onChange={setReason} />}
          <Failure error={error} />
          <div class="actions end">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="button" class="danger" disabled={busy || (needsReason && !reason.trim())} onClick={goAhead}>
              {confirm}
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
