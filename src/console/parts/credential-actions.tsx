import type { VNode } from "preact";
import { useSession } from "../session.js";
import { useAct } from "../use-act.js";
import { Confirm } from "./confirm.js";
import { Failure } from "./states.js";
import { AgentName } from "./text.js";

interface Revocable {
  agent: string;
  name?: string;
  policy: string;
  /** A credential's id, or an approved application's. */
  credentialId: string;
  afterwards(): void;
}

export function Revoke({ agent, name, policy, credentialId, afterwards }: Revocable): VNode {
  const { client } = useSession();
  const title = (
    <>
      Revoke <AgentName agent={agent} name={name} />?
    </>
  );
  const revoke = (reason: string): Promise<unknown> => client.revoke({ credentialId, agent }, reason);
  return (
    <Confirm label="Revoke…" title={title} confirm="Revoke" needsReason act={revoke} afterwards={afterwards}>
      <div class="stack">
        <span class="identifier">
          <code>{agent}</code>
        </span>
        <p>
          Its authority under {policy} ends at once, with all that it delegated. This cannot be undone, though the agent
          may apply again.
        </p>
      </div>
    </Confirm>
  );
}

export function DownloadBundle({ credentialId, class: style }: { credentialId: string; class?: string }): VNode {
  const { client } = useSession();
  const { busy, error, run } = useAct();

  async function download(): Promise<void> {
    const bundle = JSON.stringify(await client.evidence(credentialId), null, 2);
    const href = URL.createObjectURL(new Blob([bundle], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `bundle-${credentialId.slice(0, 12)}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href));
  }

  return (
    <>
      <button type="button" class={style} disabled={busy} onClick={() => run(download)}>
        Download bundle
      </button>
      <Failure error={error} />
    </>
  );
}
