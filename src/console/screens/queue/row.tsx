import type { VNode } from "preact";
import { warningsInBrief } from "../../../views/cautions.js";
import { approvalsText } from "../../../views/present-state.js";
import { type ApplicationSummary, type EscalationSummary, listedSince, type QueueItem } from "../../../views/queue.js";
import { counted, type Phrase, scoreText, VERDICTS } from "../../../views/wording.js";
import { Badge, StateBadge } from "../../parts/badge.js";
import { AgentName, ShortId, Text } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";

interface Props {
  item: QueueItem;
  /** Absent for a row that cannot be approved with others. */
  chosen?: boolean;
  onToggle(): void;
}

export function QueueRow({ item, chosen, onToggle }: Props): VNode {
  const waits = item.state === "waiting";
  return (
    <tr>
      <td>
        {chosen !== undefined && (
          <input type="checkbox" aria-label={`Select ${item.name ?? item.id}`} checked={chosen} onChange={onToggle} />
        )}
        <a class="row-link" href={linkTo(item.kind, item.id)}>
          <AgentName {...item} />
        </a>
        <small>{item.name ? <ShortId id={item.agent} /> : "No name given"}</small>
        {item.kind === "application" && item.newName !== undefined && (
          <small>
            Applied as <Text text={item.newName} />
          </small>
        )}
      </td>
      {item.kind === "application" ? <Admission item={item} /> : <Action item={item} />}
      <td>{waits ? <Result item={item} /> : <StateBadge item={item} />}</td>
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

function Result({ item }: { item: QueueItem }): VNode {
  const [gravest, second] = [warningsInBrief(item)[0], resultOf(item)].filter((phrase) => phrase !== undefined);
  return (
    <>
      {gravest && <Badge of={gravest} />}
      {second && <small>{second[0]}</small>}
      {item.kind === "escalation" && item.approvalsNeeded > 1 && <small>{approvalsText(item)}</small>}
    </>
  );
}

function resultOf(item: QueueItem): Phrase | undefined {
  if (item.kind === "application") return item.verdict && VERDICTS[item.verdict];
  return item.unknowns.length > 0 ? ["Escalated, with unknowns", "unknown"] : ["Escalated by a rule", "plain"];
}
