import type { VNode } from "preact";
import type { ApplicationView } from "../../../views/application.js";
import { scoreText } from "../../../views/wording.js";
import { Badge, Scope, StateBadge } from "../../parts/badge.js";
import { Failure } from "../../parts/states.js";
import { AgentName, Json, ShortId, Text } from "../../parts/text.js";
import { linkTo } from "../../route.js";
import { isUncertain } from "../../use-act.js";
import { Answer } from "../application/answer.js";

interface Props {
  view: ApplicationView;
  /** Why it is left out. */
  obstacle?: string;
  /** True once it is approved, or why that failed. */
  result?: true | Error;
}

/** One of several applications that are approved together. */
export function Candidate({ view, obstacle, result }: Props): VNode {
  const { id, agent, policy, state, score = 0, tier, scope = [], items, submission } = view;
  const waits = state === "waiting";
  return (
    <li class="stack tight">
      <div class="line spread">
        <span>
          <a href={linkTo("application", id)}>
            <AgentName {...view} />
          </a>{" "}
          <ShortId id={agent} />
        </span>
        {!waits && <StateBadge item={view} />}
        {waits && result === true && <Badge of={["Approved", "good"]} />}
        {waits && result !== true && obstacle && <Badge of={["Left out", "caution"]} />}
      </div>
      {waits && obstacle && <p class="concern">{obstacle} Decide it on its own page.</p>}
      {result !== true && (waits || !isUncertain(result)) && <Failure error={result} />}
      <p class="small muted">
        Scored {scoreText(score)}, for tier {tier} under {policy}.
      </p>
      <Scope scope={scope} />
      <details>
        <summary>Its answers and submission</summary>
        <div class="stack tight">
          {items.map((item) => (
            <div key={item.id} class="stack tight">
              <p class="prompt small">
                <Text text={item.prompt} />
              </p>
              <Answer text={item.answer ?? ""} />
            </div>
          ))}
          <Json value={submission} />
        </div>
      </details>
    </li>
  );
}
