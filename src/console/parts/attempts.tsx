import type { VNode } from "preact";
import type { ApplicationRecord } from "../../views/application.js";
import { counted, scoreText, VERDICTS } from "../../views/wording.js";
import { linkTo } from "../route.js";
import { Badge, StateBadge } from "./badge.js";
import { Signature } from "./decision.js";
import { Time } from "./time.js";

export function Attempts({ attempts }: { attempts: ApplicationRecord[] }): VNode {
  return (
    <ul class="divided">
      {attempts.map(
        ({ id, policy, attempt, state, openedAt, score, verdict, refusals, decision, credential, damaged }) => (
          <li key={id} class="stack tight">
            <div class="line">
              <a href={linkTo("application", id)}>
                Attempt {attempt} at {policy}
              </a>
              <StateBadge state={state} />
              {verdict && verdict !== "validated" && state !== "blocked" && <Badge of={VERDICTS[verdict]} />}
              {refusals > 0 && <Badge of={[counted(refusals, "refused response"), "caution"]} />}
              {damaged && <Badge of={["Its records are damaged", "unknown"]} />}
              <span class="small muted">
                {score !== undefined && `Scored ${scoreText(score)}, `}
                <Time at={openedAt} />
              </span>
            </div>
            {decision && <Signature what={decision.approved ? "Approved" : "Denied"} by={decision} />}
            {credential?.revocation && <Signature what="Revoked" by={credential.revocation} />}
          </li>
        ),
      )}
    </ul>
  );
}
