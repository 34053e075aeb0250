import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ApplicationView } from "../../../views/application.js";
import { itemIdOf } from "../../../views/wording.js";
import { Scope } from "../../parts/badge.js";
import { DownloadBundle, Revoke } from "../../parts/credential-actions.js";
import { Decision, Signature } from "../../parts/decision.js";
import { useSession } from "../../session.js";

interface Props {
  view: ApplicationView;
  reload(): void;
}

export function ApplicationDecision({ view, reload }: Props): VNode {
  const { client } = useSession();
  const { id: applicationId, agent, state } = view;
  const open = state === "waiting" || state === "open";
  const referred = state === "waiting" ? (view.concerns?.referred ?? []) : [];
  const [accepted, setAccepted] = useState<string[]>([]);
  return (
    <Decision
      open={open}
      approval={state === "waiting" ? approvalLabel(view) : undefined}
      mayApprove={referred.every((id) => accepted.includes(id))}
      decide={(decision, note) =>
        decision === "approve"
          ? client.approve({ applicationId, agent }, note, accepted)
          : client.deny({ applicationId, agent }, note)
      }
      reload={reload}
    >
      {open ? <Consequence view={view} /> : <Outcome view={view} reload={reload} />}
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

function Consequence({ view: { state, verdict, scope = [] } }: Pick<Props, "view">): VNode {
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
          ? "Approval lets the agent collect a sandbox credential, which ends any earlier admission. Its scope is:"
          : "Approval lets the agent collect a credential with this scope:"}
      </p>
      <Scope scope={scope} />
    </>
  );
}

const UNDECIDED: Record<string, string> = {
  failed: "It did not pass its exam, so there is nothing to decide.",
  blocked: "It went against a critical rule, and has been told that it is blocked.",
  lapsed: "It was not answered in time.",
  replaced: "The agent applied again, which closed it.",
  refusedThrice: "It closed when a third response was refused.",
  revoked: "A revocation closed it.",
};

function Outcome({ view, reload }: Props): VNode {
  const { id, state, closedBy, decision, credential } = view;
  const isRevocable = ["approved", "offered", "issued"].includes(state) && !credential?.endedBy;
  return (
    <>
      {decision ? (
        <Signature what={decision.approved ? "Approved" : "Denied"} by={decision} />
      ) : (
        <p>{UNDECIDED[closedBy ?? state]}</p>
      )}
      {credential?.revocation && <Signature what="Revoked" by={credential.revocation} />}
      {(state === "approved" || state === "offered") && (
        <p class="muted">The agent has not collected its result yet.</p>
      )}
      {(isRevocable || credential?.id) && (
        <div class="actions">
          {credential?.id && <DownloadBundle credentialId={credential.id} />}
          {isRevocable && <Revoke {...view} credentialId={credential?.id ?? id} afterwards={reload} />}
        </div>
      )}
    </>
  );
}
