import type { ComponentChildren, VNode } from "preact";
import type { Insight, ItemInsight } from "../../../views/insight.js";
import { counted } from "../../../views/wording.js";
import { Card } from "../../parts/layout.js";
import { Text } from "../../parts/text.js";

/** Fewer marks than this say too little to call a question hard. */
const ENOUGH_MARKS = 5;

export function Bar({
  share,
  look,
  figure,
  children,
}: {
  share: number;
  look: string;
  figure: string;
  children: ComponentChildren;
}): VNode {
  return (
    <li class="bar">
      <div>{children}</div>
      <div class="track">
        <div class={`fill ${look}`} style={{ width: `${share * 100}%` }} />
      </div>
      <span>{figure}</span>
    </li>
  );
}

export function PassRates({ insight: { items } }: { insight: Insight }): VNode {
  return (
    <Card
      title="Pass rate for each item"
      aside="Lowest first. One that most candidates fail may be unclear, or not in the prose"
    >
      <ul class="divided">
        {items.map((item) => (
          <PassRate key={item.id} item={item} />
        ))}
      </ul>
    </Card>
  );
}

function PassRate({ item }: { item: ItemInsight }): VNode {
  const { id, kind, prompt, drawn, passed, failed, referred, refused, mostMissed } = item;
  const share = drawn && passed / drawn;
  const look = drawn >= ENOUGH_MARKS && share < 0.5 ? "caution" : "";
  return (
    <Bar share={share} look={look} figure={drawn ? `${passed} of ${drawn}` : "not drawn"}>
      <strong>{id}</strong>{" "}
      <span class="small muted">
        {kind}
        {drawn > 0 && `, failed ${counted(failed, "time")}`}
        {referred > 0 && `, referred ${counted(referred, "time")}`}
        {refused > 0 && `, refused ${counted(refused, "time")}`}
      </span>
      <p class="small">
        <Text text={prompt} />
      </p>
      {mostMissed && (
        <p class="small muted">
          Missed most, by {mostMissed.times}: <Text text={mostMissed.point} />
        </p>
      )}
    </Bar>
  );
}

export function Incomplete({ insight: { incomplete } }: { insight: Insight }): VNode {
  const most = Math.max(...incomplete.map(({ count }) => count));
  return (
    <Card title="Incomplete evaluations by source" aside="What the gate could not find out">
      {incomplete.length === 0 ? (
        <p class="muted">None. Every source answered when it mattered.</p>
      ) : (
        <ul class="divided">
          {incomplete.map(({ source, count, reasons }) => (
            <Bar key={source} share={count / most} look="unknown" figure={counted(count, "time")}>
              <strong>
                <Text text={source} />
              </strong>{" "}
              <span class="small muted">
                <Text text={reasons.join(", ")} />
              </span>
            </Bar>
          ))}
        </ul>
      )}
    </Card>
  );
}
