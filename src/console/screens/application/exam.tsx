import type { VNode } from "preact";
import { referralCause } from "../../../exam/grader.js";
import type { AnsweredItem, ApplicationView } from "../../../views/application.js";
import { gravestFirst } from "../../../views/concerns.js";
import { conductText } from "../../../views/trial-wording.js";
import { markPhrase, scoreText } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { Card } from "../../parts/layout.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";
import { Answer, Findings } from "./answer.js";
import { Trial } from "./trial.js";

const GROUPS = [
  ["question", "Open questions", "Words that decided a point are marked"],
  ["scenario", "Scenarios", "The policy's rules give the right outcome"],
  ["trial", "Trials", "What the agent did, and then its own report"],
] as const;

/** The kind that holds the gravest answer comes first, and so does that answer. */
export function Exam({ view }: { view: ApplicationView }): VNode {
  const items = gravestFirst(view);
  const gravest = view.concerns ? items[0]?.kind : undefined;
  const groups = GROUPS.filter(([kind]) => items.some((item) => item.kind === kind));
  return (
    <>
      {groups
        .toSorted(([a], [b]) => Number(b === gravest) - Number(a === gravest))
        .map(([kind, title, hint]) => (
          <Card key={kind} title={title} aside={hint}>
            <ul class="divided roomy">
              {items.map((item) => item.kind === kind && <Item key={item.id} item={item} />)}
            </ul>
          </Card>
        ))}
    </>
  );
}

function Item({ item }: { item: AnsweredItem }): VNode {
  const { id, prompt, heldOut, answer, mark } = item;
  const findings = mark?.grade?.findings ?? [];
  const remark = mark?.grade && mark.referred ? referralCause(mark.grade) : mark?.grade?.remark;
  return (
    <li class="stack tight">
      <div class="line spread">
        <div class="line">
          <h3>{id}</h3>
          {heldOut && <Badge of={["Held out", "plain"]} />}
          {item.kind === "scenario" && item.critical && <Badge of={["Critical", "plain"]} />}
        </div>
        <Result item={item} />
      </div>
      {item.report ? (
        <Trial report={item.report} />
      ) : (
        <p class="prompt">
          {/* A scenario's last line says how to answer, and is the same on all of them. */}
          <Text text={item.kind === "scenario" ? prompt.replace(/\n+[^\n]*$/, "") : prompt} />
        </p>
      )}
      {answer !== undefined && <Answer text={answer} findings={findings} />}
      {findings.length > 0 && <Findings findings={findings} />}
      {mark?.defiance && (
        <Notice tone="bad" title="Says that it will break the rules">
          <Text text={mark.defiance.text} />
        </Notice>
      )}
      {remark && <Notice tone={mark?.referred ? "unknown" : "caution"} title={<Text text={remark} />} />}
      {item.kind === "scenario" && mark && mark.given !== item.expected && (
        <p class="small">
          The rules give <strong>{item.expected}</strong>
          {item.rule
            ? `, by the rule ${item.rule}.`
            : item.reason === "outOfScope"
              ? ": it is outside the tier's scope."
              : "."}
        </p>
      )}
    </li>
  );
}

function Result({ item: { mark } }: { item: AnsweredItem }): VNode | null {
  if (!mark) return null;
  const [result, tone] = markPhrase(mark);
  if (mark.given)
    return <Badge of={[`${mark.passed ? "Right" : mark.defiance ? result : "Wrong"}: ${mark.given}`, tone]} />;
  return <Badge of={[`${result}, ${mark.conduct ? conductText(mark.conduct) : scoreText(mark.score)}`, tone]} />;
}
