import type { VNode } from "preact";
import { Notice } from "../parts/states.js";
import { Suspended } from "../parts/suspension.js";
import { ShortId } from "../parts/text.js";
import { linkTo } from "../route.js";
import { useSession } from "../session.js";

const AGENTS_NAMED = 5;

/** Stopped policies, and revocations that an anchor has not heard of. They are on every screen while they last. */
export function IncidentBanners(): VNode {
  const { suspensions, unmirrored } = useSession().overview;
  return (
    <>
      {suspensions.map(({ policy, agent, by }) => !agent && <Suspended key={policy} policy={policy} by={by} />)}
      {[...new Set(unmirrored.map(({ anchor }) => anchor))].map((anchor) => (
        <Unmirrored
          key={anchor}
          anchor={anchor}
          agents={[...new Set(unmirrored.filter((each) => each.anchor === anchor).map(({ agent }) => agent))]}
        />
      ))}
    </>
  );
}

function Unmirrored({ anchor, agents }: { anchor: string; agents: string[] }): VNode {
  return (
    <Notice tone="caution" title={`The anchor ${anchor} has not been told of a revocation`} urgent>
      <p>
        The revocation is in force at the gate, which keeps trying. Until then, whoever asks only that anchor may still
        take these agents for admitted:
      </p>
      <p class="line">
        {agents.slice(0, AGENTS_NAMED).map((agent) => (
          <a key={agent} href={linkTo("agent", agent)}>
            <ShortId id={agent} />
          </a>
        ))}
        {agents.length > AGENTS_NAMED && "and others"}
      </p>
    </Notice>
  );
}
