import type { VNode } from "preact";
import type { Finding } from "../../../exam/grader.js";
import { FINDINGS } from "../../../views/wording.js";
import { Icon } from "../../parts/icon.js";
import { Text, withHiddenShown } from "../../parts/text.js";
import { segmentsOf } from "./segments.js";

/** The whole answer, however long. The numbers are drawn by the style sheet, so they never mix with the agent's text. */
export function Answer({ text, findings = [] }: { text: string; findings?: Finding[] }): VNode {
  return (
    <blockquote class="answer text" dir="auto">
      {segmentsOf(text, findings).map(({ text, tone, ends }, i) =>
        tone ? (
          <mark key={i} class={tone} data-findings={ends.join(",") || undefined}>
            {withHiddenShown(text)}
          </mark>
        ) : (
          withHiddenShown(text)
        ),
      )}
    </blockquote>
  );
}

export function Findings({ findings }: { findings: Finding[] }): VNode {
  return (
    <ol class="findings">
      {findings.map(({ kind, state, point }, i) => {
        const [text, tone] = FINDINGS[kind][state];
        return (
          <li key={i}>
            <span class={`state ${tone}`}>
              <Icon name={tone} />
              {text}
            </span>
            <Text text={point} />
          </li>
        );
      })}
    </ol>
  );
}
