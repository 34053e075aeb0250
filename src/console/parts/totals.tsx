import type { VNode } from "preact";
import type { CapView, TotalView } from "../../views/ruling.js";

/** Groups the digits of decimal text without rounding it. */
const grouped = (decimal: string): string => decimal.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));

/** Each running total, against each limit that a rule puts on it. */
export function Totals({ totals }: { totals: TotalView[] }): VNode | null {
  if (totals.length === 0) return null;
  return (
    <ul class="divided" aria-label="Running totals">
      {totals.map(({ name, soFar, scope, caps }) => (
        <li key={name} class="stack tight">
          <p>
            <strong>{name}</strong>: {soFar === undefined ? "not known" : `${grouped(soFar)} so far`}{" "}
            <span class="small muted">({scope})</span>
          </p>
          {soFar !== undefined && caps.map((cap) => <Cap key={`${cap.rule} ${cap.limit}`} cap={cap} soFar={soFar} />)}
        </li>
      ))}
    </ul>
  );
}

function Cap({ cap, soFar }: { cap: CapView; soFar: string }): VNode {
  const { rule, outcome, observe, limit, reached = soFar } = cap;
  const share = Number(limit) > 0 ? Number(reached) / Number(limit) : 1;
  return (
    <div class="cap">
      <div class="track">
        <div class={share < 1 ? "fill" : "fill caution"} style={{ width: `${Math.min(share, 1) * 100}%` }} />
      </div>
      <p class="small">
        {grouped(reached)} of {grouped(limit)}
        {reached !== soFar && ", with this action"}.{" "}
        <span class="muted">
          The limit of the rule {rule}, which {observe ? "would give" : "gives"} {outcome}.
        </span>
      </p>
    </div>
  );
}
