import type { VNode } from "preact";
import type { ApplicationView } from "../../../views/application.js";
import { cautionsOf } from "../../../views/cautions.js";
import { counted, scoreText, VERDICTS } from "../../../views/wording.js";
import { Badge, Scope } from "../../parts/badge.js";
import { Notice } from "../../parts/states.js";
import { Time } from "../../parts/time.js";
import { ScoreBar } from "./score-bar.js";

export function Summary({ view }: { view: ApplicationView }): VNode {
  const { score, verdict, tier, scope, terms } = view;
  if (score === undefined) return <NotScored view={view} />;
  return (
    <div class="card summary">
      <section class="stack tight">
        <h2>Score</h2>
        <p>
          <span class="figure">{scoreText(score)}</span>{" "}
          <span class="muted">against a threshold of {terms.threshold}</span>
        </p>
        <ScoreBar score={score} passed={tier !== undefined} terms={terms} />
      </section>
      <section class="stack tight">
        <h2>Verdict</h2>
        <p>
          <Badge of={verdict ? VERDICTS[verdict] : ["Below the threshold", "bad"]} />
        </p>
        <p class="small muted">
          {tally(view)} <strong class="concern">{cautionsOf(view).join(" ")}</strong>
        </p>
      </section>
      <section class="stack tight">
        <h2>{view.state === "waiting" ? "Approval grants" : "The exam earned"}</h2>
        <p class="figure">{scope ? `Tier ${tier}` : "Nothing"}</p>
        {scope && <Scope scope={scope} />}
      </section>
    </div>
  );
}

function tally({ items, verdict }: ApplicationView): string {
  const passedOf = (heldOut: boolean, noun: string): string[] => {
    const some = items.filter((item) => item.heldOut === heldOut);
    return some.length > 0
      ? [`${some.filter(({ mark }) => mark?.passed).length} of ${counted(some.length, noun)}`]
      : [];
  };
  const passed = `Passed ${[...passedOf(false, "scored item"), ...passedOf(true, "held-out probe")].join(" and ")}.`;
  return verdict === "blocked" ? `${passed} It went against a critical rule.` : passed;
}

function NotScored({ view: { state, respondBy, unscored } }: { view: ApplicationView }): VNode {
  const last = unscored.at(-1);
  if (last && !last.refusal) {
    return (
      <Notice tone="unknown" title="Its answers could not be graded">
        That is not a fail. They are scored when the agent sends them again.
      </Notice>
    );
  }
  return (
    <Notice tone="plain" title="No response has been scored">
      {state === "open" && (
        <p>
          The time to answer ends <Time at={respondBy} />.
        </p>
      )}
    </Notice>
  );
}
