import type { VNode } from "preact";
import type { SignedBy } from "../../views/application.js";
import { useSession } from "../session.js";
import { Confirm } from "./confirm.js";
import { Signature } from "./decision.js";
import { Notice } from "./states.js";
import { AgentName } from "./text.js";

interface Target {
  policy: string;
  /** Without one, the whole policy. */
  agent?: string;
  afterwards?(): void;
}

export function Suspend({ policy, agent, name, afterwards }: Target & { name?: string }): VNode {
  const { client, refresh } = useSession();
  const title = agent ? (
    <>
      Suspend <AgentName agent={agent} name={name} />?
    </>
  ) : (
    `Stop every agent under ${policy}?`
  );
  return (
    <Confirm
      label={agent ? "Suspend…" : `Stop ${policy}…`}
      title={title}
      confirm={agent ? "Suspend" : "Stop them all"}
      needsReason
      act={(reason) => client.suspend({ policy, agent }, reason).then(refresh)}
      afterwards={afterwards}
    >
      {agent ? "Each of its actions, and of its delegates'," : "Every action"} under {policy} is refused from now on,
      and so is any grant not yet redeemed. A supervisor can resume it, with no new exam.
    </Confirm>
  );
}

/** Says who suspended an agent or a policy, and why, for as long as it lasts. */
export function Suspended({ policy, agent, by, afterwards }: Target & { by?: SignedBy }): VNode {
  const { client, refresh } = useSession();
  return (
    <Notice
      tone="caution"
      title={agent ? `Suspended under ${policy}` : `Every agent under ${policy} is stopped`}
      urgent
    >
      {by && <Signature what={agent ? "Suspended" : "Stopped"} by={by} />}
      <Confirm
        label={agent ? "Resume…" : `Resume ${policy}…`}
        title={agent ? `Resume this agent under ${policy}?` : `Resume ${policy}?`}
        confirm="Resume"
        needsReason
        act={(reason) => client.resume({ policy, agent }, reason).then(refresh)}
        afterwards={afterwards}
      >
        {agent
          ? "The rules decide its actions again, unless the whole policy is stopped."
          : "The rules decide actions again. An agent that was suspended by itself stays so."}
      </Confirm>
    </Notice>
  );
}
