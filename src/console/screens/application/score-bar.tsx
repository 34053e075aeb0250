import type { VNode } from "preact";
import type { ApplicationView } from "../../../views/application.js";
import { scoreText } from "../../../views/wording.js";

const percent = (share: number): string => `${share * 100}%`;

/** The score on a scale of 0 to 1, with the threshold above it and each tier's mark below. */
export function ScoreBar({
  score,
  passed,
  terms,
}: {
  score: number;
  passed: boolean;
  terms: ApplicationView["terms"];
}): VNode {
  const marks = terms.tiers.filter(({ minScore }) => minScore !== undefined);
  const label = [
    `Score ${scoreText(score)}`,
    `threshold ${terms.threshold}`,
    ...marks.map(({ tier, minScore }) => `tier ${tier} from ${minScore}`),
  ];
  return (
    <div class="score-bar" role="img" aria-label={label.join("; ")}>
      <div class="track">
        <div class={passed ? "fill" : "fill bad"} style={{ width: percent(score) }} />
      </div>
      <span class="mark threshold" style={{ left: percent(terms.threshold) }}>
        <span>threshold</span>
      </span>
      {marks.map(({ tier, minScore = 0 }) => (
        <span key={tier} class="mark" style={{ left: percent(minScore) }}>
          <span>T{tier}</span>
        </span>
      ))}
    </div>
  );
}
