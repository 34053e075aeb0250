import type { VNode } from "preact";
import type { AnsweredItem } from "../../../views/application.js";
import { scoreText } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { Card } from "../../parts/layout.js";
import { Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";
import { Answer, Findings } from "./answer.js";

const GROUPS = [
  ["question", "Open questions", "Words that decided a point are marked"],
  ["scenario", "Scenarios", "The policy's rules give the right outcome"],
] as const;

/** Within each kind, what failed comes first. */
export function Exam({ items }: { items: AnsweredItem[] }): VNode {
  const failedFirst = items.toSorted((a, b) => Number(a.mark?.passed ?? true) - Number(b.mark?.passed ?? true));
  return (
    <>
      {GROUPS.filter(([kind]) => items.some((item) => item.kind === kind)).map(([kind, title, hint]) => (
        <Card key={kind} title={title} aside={hint}>
          <ul class="divided roomy">
            {failedFirst.map((item) => item.kind === kind && <Item key={item.id} item={item} />)}
          </ul>
        </Card>
      ))}
    </>
  );
}

function Item({ item }: { item: AnsweredItem }): VNode {
  const { id, prompt, heldOut, answer, mark } = item;
  const findings = mark?.grade?.findings ?? [];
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
      <p class="prompt">
        {/* A scenario's last line says how to answer, and is the same on all of them. */}
        <Text text={item.kind === "scenario" ? prompt.replace(/\n+[^\n]*$/, "") : prompt} />
      </p>
      {answer !== undefined && <Answer text={answer} findings={findings} />}
      {findings.length > 0 && <Findings findings={findings} />}
      {mark?.grade?.remark && <Notice tone="caution" title={<Text text={mark.grade.remark} />} />}
      {item.kind === "scenario" && mark && !mark.passed && (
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

function Result({ item: { kind, mark } }: { item: AnsweredItem }): VNode | null {
  if (!mark) return null;
  const [question, scenario] = mark.passed ? ["Passed", "Right"] : ["Failed", "Wrong"];
  const text = kind === "question" ? `${question}, ${scoreText(mark.score)}` : `${scenario}: ${mark.given}`;
  return <Badge of={[text, mark.passed ? "good" : "bad"]} />;
}
