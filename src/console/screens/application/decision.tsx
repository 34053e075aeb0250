import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApplicationView } from "../../../views/application.js";
import { lossWarning } from "../../../views/cautions.js";
import { applicationNow } from "../../../views/present-state.js";
import { itemIdOf } from "../../../views/wording.js";
import { Scope } from "../../parts/badge.js";
import { DownloadBundle, Revoke } from "../../parts/credential-actions.js";
import { Decision } from "../../parts/decision.js";
import { Notice } from "../../parts/states.js";
import { useSession } from "../../session.js";

interface Props {
  view: ApplicationView;
  reload(): void;
}

export function ApplicationDecision({ view, reload }: Props): VNode {
  const { client } = useSession();
  const { id: applicationId, agent, state } = view;
  const now = applicationNow(view);
  const referred = state === "waiting" ? (view.concerns?.referred ?? []) : [];
  const [accepted, setAccepted] = useState<string[]>([]);
  return (
    <Decision
      item={view}
      now={now}
      approval={state === "waiting" ? approvalLabel(view) : undefined}
      mayApprove={referred.every((id) => accepted.includes(id))}
      decide={(decision, note) =>
        decision === "approve"
          ? client.approve({ applicationId, agent, read: view }, note, accepted)
          : client.deny({ applicationId, agent }, note)
      }
      reload={reload}
    >
      {now ? <Remedies view={view} reload={reload} /> : <Consequence view={view} />}
      {referred.length > 0 && <Acceptance referred={referred} accepted={accepted} onChange={setAccepted} />}
    </Decision>
  );
}

interface AcceptanceProps {
  referred: string[];
  accepted: string[];
  onChange(accepted: string[]): void;
}

function Acceptance({ referred, accepted, onChange }: AcceptanceProps): VNode {
  const toggled = (id: string): string[] =>
    accepted.includes(id) ? accepted.filter((each) => each !== id) : [...accepted, id];
  return (
    <fieldset class="acceptance">
      <legend>The grader could not mark these answers. To approve, read and accept each.</legend>
      {referred.map((id) => (
        <label key={id}>
          <input type="checkbox" checked={accepted.includes(id)} onChange={() => onChange(toggled(id))} />I accept the
          answer to {itemIdOf(id)}
        </label>
      ))}
    </fieldset>
  );
}

function approvalLabel({ verdict, tier }: ApplicationView): string {
  if (verdict === "blocked") return "Approve, to record the block";
  return verdict === "failedHeldOut" ? "Approve for the sandbox" : `Approve at tier ${tier}`;
}

function Consequence({ view }: Pick<Props, "view">): VNode {
  const { state, verdict, scope = [] } = view;
  const loss = lossWarning(view);
  if (state === "open") return <p>Nothing can be approved until a response is scored. You may deny it now.</p>;
  if (verdict === "blocked") {
    return (
      <p>
        No credential can be issued. If you approve, the agent learns that it is blocked when it asks for one, and any
        earlier admission ends. Denying it ends any earlier admission too.
      </p>
    );
  }
  return (
    <>
      <p>
        {verdict === "failedHeldOut"
          ? "Approval lets the agent collect a sandbox credential with this scope:"
          : "Approval lets the agent collect a credential with this scope:"}
      </p>
      <Scope scope={scope} />
      {loss && <Notice tone="caution" title={loss} />}
    </>
  );
}

const REVOCABLE: ApplicationView["present"][] = ["approved", "offered", "void", "issued", "suspended", "expired"];

function Remedies({ view, reload }: Props): VNode | null {
  const { id, present, credential } = view;
  const isRevocable = REVOCABLE.includes(present) && !credential?.endedBy;
  if (!isRevocable && !credential?.id) return null;
  return (
    <div class="actions">
      {credential?.id && <DownloadBundle credentialId={credential.id} />}
      {isRevocable && <Revoke {...view} credentialId={credential?.id ?? id} afterwards={reload} />}
    </div>
  );
}
