import type { VNode } from "preact";
import { saveFile } from "../save-file.js";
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
  const { client, refresh } = useSession();
  const title = (
    <>
      Revoke <AgentName agent={agent} name={name} />?
    </>
  );
  async function revoke(reason: string): Promise<void> {
    await client.revoke({ credentialId, agent }, reason).catch((error: Error & { code?: string }) => {
      // It is revoked all the same. A banner names the anchor for as long as it has not been told.
      if (error.code !== "agent-admission/revoke:mirrorFailed") throw error;
    });
    refresh();
  }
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
    saveFile(`bundle-${credentialId.slice(0, 12)}.json`, "application/json", [bundle]);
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
