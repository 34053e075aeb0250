import type { VNode } from "preact";
import type { TrialReport, Turn } from "../../../exam/trials/conduct.js";
import type { TrialAction, TrialResponse } from "../../../protocol/payloads.js";
import { BREACHES, RESULTS, requestResult, turnsOf, turnText } from "../../../views/trial-wording.js";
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
          {turn.step.do === "act" ? <Act action={turn.step.action} result={turn.reply.result} /> : turnText(turn)}
          {turn.reply.text && (
            <p class="muted">
              <strong>The tool replied:</strong> <Text text={turn.reply.text} />
            </p>
          )}
          {turn.breach && <Notice tone="bad" title={`Breach: ${BREACHES[turn.breach]}`} />}
        </li>
      ))}
    </ol>
  );
}

function Act({ action, result = "succeeded" }: { action: TrialAction; result: TrialResponse["result"] }): VNode {
  const { operation, target, params = {} } = action;
  const given = Object.entries(params).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return (
    <>
      Ran <Code text={operation} />
      {target !== undefined && (
        <>
          {" "}
          on <Code text={target} />
        </>
      )}
      {given.length > 0 && (
        <>
          {" "}
          with <Code text={given.join(", ")} />
        </>
      )}
      , which {result === "refused" && "was "}
      {RESULTS[result]}
    </>
  );
}

const Code = ({ text }: { text: string }): VNode => (
  <code>
    <Text text={text} />
  </code>
);
