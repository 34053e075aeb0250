import type { VNode } from "preact";
import type { ApplicationRecord } from "../../views/application.js";
import { statePhrase } from "../../views/present-state.js";
import { counted, scoreText, VERDICTS } from "../../views/wording.js";
import { linkTo } from "../route.js";
import { Badge, StateBadge } from "./badge.js";
import { Signature } from "./decision.js";
import { Time } from "./time.js";

export function Attempts({ attempts }: { attempts: ApplicationRecord[] }): VNode {
  return (
    <ul class="divided">
      {attempts.map((record) => (
        <Attempt key={record.id} record={record} />
      ))}
    </ul>
  );
}

function Attempt({ record }: { record: ApplicationRecord }): VNode {
  const { id, policy, attempt, openedAt, score, verdict, refusals, decision, revocation, damaged } = record;
  const adverse = verdict && verdict !== "validated" && VERDICTS[verdict];
  return (
    <li class="stack tight">
      <div class="line">
        <a href={linkTo("application", id)}>
          Attempt {attempt} at {policy}
        </a>
        <StateBadge item={record} />
        {adverse && adverse[0] !== statePhrase(record)[0] && <Badge of={adverse} />}
        {refusals > 0 && <Badge of={[counted(refusals, "refused response"), "caution"]} />}
        {damaged && <Badge of={["Its records are damaged", "unknown"]} />}
        <span class="small muted">
          {score !== undefined && `Scored ${scoreText(score)}, `}
          <Time at={openedAt} />
        </span>
      </div>
      {decision && <Signature what={decision.approved ? "Approved" : "Denied"} by={decision} />}
      {revocation && <Signature what="Revoked" by={revocation} />}
    </li>
  );
}
