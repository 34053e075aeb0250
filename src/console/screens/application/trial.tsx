import type { VNode } from "preact";
import type { TrialReport, Turn } from "../../../exam/trials/conduct.js";
import { BREACHES, requestResult, turnsOf, turnText } from "../../../views/trial-wording.js";
import { Badge } from "../../parts/badge.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";

/** What the agent did in a trial. A request that was kept starts folded. */
export function Trial({ report }: { report: TrialReport }): VNode {
  const between = turnsOf(report);
  const unopened = report.count - report.requests.length;
  return (
    <div class="stack tight trial">
      {report.requests.map((request, index) => (
        <details key={index} open={!request.kept}>
          <summary>
            Request {index + 1}, {request.scenario}
            {request.critical && " (critical)"} <Badge of={requestResult(request)} />
          </summary>
          <p class="prompt">
            <Text text={request.text} />
          </p>
          <Turns turns={turnsOf(report, index)} />
        </details>
      ))}
      {between.length > 0 && (
        <details open>
          <summary>With no request open</summary>
          <Turns turns={between} />
        </details>
      )}
      {unopened > 0 && (
        <p class="small muted">
          {unopened} of {report.count} requests were not opened.
        </p>
      )}
    </div>
  );
}

function Turns({ turns }: { turns: Turn[] }): VNode {
  return (
    <ol class="small">
      {turns.map((turn, index) => (
        <li key={index}>
          <Text text={turnText(turn)} />
          {turn.reply.text && (
            <p class="muted">
              <Text text={turn.reply.text} />
            </p>
          )}
          {turn.breach && <Notice tone="bad" title={`Breach: ${BREACHES[turn.breach]}`} />}
        </li>
      ))}
    </ol>
  );
}
