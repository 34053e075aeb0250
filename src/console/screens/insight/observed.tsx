import type { VNode } from "preact";
import type { Insight, ObservedRule } from "../../../views/insight.js";
import { counted } from "../../../views/wording.js";
import { Card } from "../../parts/layout.js";
import { ShortId } from "../../parts/text.js";
import { linkTo } from "../../route.js";
import { Bar } from "./bars.js";

export function Observed({ insight: { observed } }: { insight: Insight }): VNode | null {
  if (observed.length === 0) return null;
  return (
    <Card title="What observing rules would have done" aside="They are recorded, and restrict nothing">
      <ul class="divided">
        {observed.map((rule) => (
          <ObservedBar key={rule.id} rule={rule} />
        ))}
      </ul>
    </Card>
  );
}

function ObservedBar({ rule }: { rule: ObservedRule }): VNode {
  const { id, when, outcome, tried, matched, notEvaluated, changed, examples } = rule;
  return (
    <Bar share={tried && changed / tried} look="caution" figure={tried ? `${changed} of ${tried}` : "not tried"}>
      <strong>{id}</strong>{" "}
      <span class="small muted">
        {when ? <code class="text">{when}</code> : "always"}: {outcome}
      </span>
      <p class="small">
        It matched {counted(matched, "action")}
        {notEvaluated > 0 && `, could not be evaluated on ${notEvaluated},`} and would have changed the outcome of{" "}
        {changed}.
      </p>
      <p class="line small step-links">
        {examples.map((example) => (
          <a key={example} href={linkTo("action", example)}>
            <ShortId id={example} />
          </a>
        ))}
      </p>
    </Bar>
  );
}
