import type { VNode } from "preact";
import type { Finding } from "../../../exam/grader.js";
import type { UnscoredResponse } from "../../../views/application.js";
import { itemIdOf, whyUnscored } from "../../../views/wording.js";
import { Card } from "../../parts/layout.js";
import { Time } from "../../parts/time.js";
import { Answer } from "./answer.js";

export function Unscored({ responses }: { responses: UnscoredResponse[] }): VNode | null {
  if (responses.length === 0) return null;
  return (
    <Card title="Responses that were not scored">
      <ul class="divided">
        {responses.map((response, i) => (
          <Response key={i} response={response} />
        ))}
      </ul>
    </Card>
  );
}

function Response({ response }: { response: UnscoredResponse }): VNode {
  const { at, refusal, answers } = response;
  const culprit = answers.find(({ criterionId }) => criterionId === refusal?.criterionId);
  const copied: Finding[] = refusal?.copy
    ? [{ kind: "rejects", state: "found", point: "", quotes: [refusal.copy.passage] }]
    : [];
  return (
    <li class="stack tight unscored">
      <p>
        {whyUnscored(response)}, <Time at={at} />.
      </p>
      {culprit && <Answer text={culprit.answer} findings={copied} />}
      <details>
        <summary>Every answer in that response</summary>
        {answers.map(({ criterionId, answer }) => (
          <div key={criterionId} class="stack tight">
            <h3>{itemIdOf(criterionId)}</h3>
            <Answer text={answer} />
          </div>
        ))}
      </details>
    </li>
  );
}
