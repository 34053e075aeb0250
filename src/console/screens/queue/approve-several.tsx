import type { VNode } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { MINUTE } from "../../../crypto/time.js";
import type { ApplicationView } from "../../../views/application.js";
import { cautionsOf, looksClean } from "../../../views/cautions.js";
import type { Overview } from "../../../views/overview.js";
import { counted } from "../../../views/wording.js";
import { NoteField } from "../../parts/note-field.js";
import { Loaded, Notice } from "../../parts/states.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { Candidate } from "./candidate.js";

interface Props {
  /** The applications on this page that look clean. */
  clean: string[];
  chosen: string[];
  onChoose(ids: string[]): void;
  afterwards(): void;
}

export function ApproveSeveral({ clean, chosen, onChoose, afterwards }: Props): VNode {
  const { refresh } = useSession();
  // Fixed when the dialog opens, so that nothing which arrives later is signed unseen.
  const [batch, setBatch] = useState<string[]>();
  const all = chosen.length === clean.length;

  function closed(): void {
    setBatch(undefined);
    afterwards();
    refresh();
  }

  return (
    <>
      {clean.length > 1 && (
        <div class="actions">
          <button type="button" onClick={() => onChoose(all ? [] : clean)}>
            {all ? "Select none" : `Select the ${clean.length} with no concerns`}
          </button>
          <button type="button" class="primary" disabled={chosen.length === 0} onClick={() => setBatch(chosen)}>
            Approve {chosen.length > 0 ? chosen.length : "selected"}…
          </button>
        </div>
      )}
      {batch && <Batch ids={batch} onClose={closed} />}
    </>
  );
}

/** Why an application needs its own page, now that all of it has been read. */
function obstacleTo(view: ApplicationView, { suspensions }: Overview): string | undefined {
  if (!looksClean(view)) return "It no longer waits, or has a concern.";
  if (suspensions.some(({ policy, agent }) => policy === view.policy && (agent ?? view.agent) === view.agent))
    return "The agent or its policy is suspended.";
  return cautionsOf(view).join(" ") || undefined;
}

function Batch({ ids, onClose }: { ids: string[]; onClose(): void }): VNode {
  const { client, overview, isFaulty } = useSession();
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [note, setNote] = useState("");
  const [busy, setBusy] = useState(false);
  /** By application: true once it is approved, or why that failed. */
  const [results, setResults] = useState<Record<string, true | Error>>({});
  const read = useRead(() => Promise.all(ids.map((id) => client.application(id))), ids, MINUTE);
  const ready = (read.value ?? []).filter((view) => results[view.id] !== true && !obstacleTo(view, overview));
  const approved = Object.values(results).filter((result) => result === true).length;
  useEffect(() => dialog.current?.showModal(), []);

  async function approveEach(): Promise<void> {
    setBusy(true);
    for (const view of ready) {
      const { id, agent } = view;
      if (!dialog.current?.open) break;
      const result = await client.approve({ applicationId: id, agent, read: view }, note.trim() || undefined).then(
        () => true as const,
        (error: Error) => error,
      );
      setResults((earlier) => ({ ...earlier, [id]: result }));
    }
    setBusy(false);
    read.reload();
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <div class="stack">
        <h2 id={titleId}>Approve several applications</h2>
        <p class="muted">Each gets a decision of its own, signed with your key.</p>
        {isFaulty && <Notice tone="bad" title="The ledger has a fault. Read the top of the page before you approve." />}
        <Loaded read={read}>
          {(views) => (
            <ul class="divided">
              {views.map((view) => (
                <Candidate key={view.id} view={view} obstacle={obstacleTo(view, overview)} result={results[view.id]} />
              ))}
            </ul>
          )}
        </Loaded>
        {ready.length > 0 && <NoteField label="Note for each (optional)" value={note} onChange={setNote} />}
        <div class="actions end">
          <span role="status">{approved > 0 && `Approved ${approved} of ${ids.length}.`}</span>
          <button type="button" onClick={() => dialog.current?.close()}>
            {busy ? "Stop" : "Close"}
          </button>
          {ready.length > 0 && (
            <button type="button" class="primary" disabled={busy} onClick={approveEach}>
              Sign {counted(ready.length, "approval")}
            </button>
          )}
        </div>
      </div>
    </dialog>
  );
}
