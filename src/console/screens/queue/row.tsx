import type { VNode } from "preact";
import { concernsInBrief } from "../../../views/concerns.js";
import { type ApplicationSummary, type EscalationSummary, listedSince, type QueueItem } from "../../../views/queue.js";
import { counted, scoreText, VERDICTS } from "../../../views/wording.js";
import { Badge, StateBadge } from "../../parts/badge.js";
import { AgentName, ShortId, Text } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";

export function QueueRow({ item }: { item: QueueItem }): VNode {
  const waits = item.state === "waiting";
  return (
    <tr>
      <td>
        <a class="row-link" href={linkTo(item.kind, item.id)}>
          <AgentName {...item} />
        </a>
        <small>{item.name ? <ShortId id={item.agent} /> : "No name given"}</small>
      </td>
      {item.kind === "application" ? <Admission item={item} /> : <Action item={item} />}
      <td>{waits ? <Result item={item} /> : <StateBadge state={item.state} />}</td>
      <td class="muted">{item.policy}</td>
      <td>
        <Time at={listedSince(item)} bare={waits} />
        {waits && item.kind === "escalation" && (
          <small>
            lapses <Time at={item.lapsesAt} />
          </small>
        )}
      </td>
    </tr>
  );
}

function Admission({ item: { score, attempt, refusals } }: { item: ApplicationSummary }): VNode {
  const details = [
    score === undefined ? "Not scored" : `Scored ${scoreText(score)}`,
    attempt > 1 && `attempt ${attempt}`,
    refusals > 0 && counted(refusals, "refused response"),
  ];
  return (
    <td>
      Admission
      <small>{details.filter(Boolean).join(", ")}</small>
    </td>
  );
}

function Action({ item }: { item: EscalationSummary }): VNode {
  return (
    <td>
      <code>
        <Text text={item.operation} />
      </code>
      <small>One action</small>
    </td>
  );
}

function Result({ item }: { item: QueueItem }): VNode | null {
  if (item.kind === "application") {
    const [gravest] = concernsInBrief(item.concerns);
    const verdict = item.verdict && VERDICTS[item.verdict];
    if (!gravest) return verdict ? <Badge of={verdict} /> : null;
    return (
      <>
        <Badge of={gravest} />
        <small>{verdict?.[0]}</small>
      </>
    );
  }
  return (
    <Badge of={item.unknowns.length > 0 ? ["Escalated, with unknowns", "unknown"] : ["Escalated by a rule", "plain"]} />
  );
}
