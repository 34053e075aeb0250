import type { VNode } from "preact";

export interface Series {
  name: string;
  /** A class that gives it its colour and pattern. */
  look: string;
}

export interface Column {
  label: string;
  /** One for each series. */
  counts: number[];
}

interface Props {
  series: Series[];
  columns: Column[];
  /** Labels spread evenly under the plot. */
  axis: string[];
  /** An upright line, at a share of the plot's width. */
  line?: { at: number; label: string };
}

const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);

/** Stacked columns. Each says its figures in words too, on hover and to a screen reader. */
export function Columns({ series, columns, axis, line }: Props): VNode {
  const tallest = Math.max(1, ...columns.map(({ counts }) => sum(counts)));
  const inWords = ({ label, counts }: Column): string =>
    `${label}: ${series.flatMap(({ name }, i) => (counts[i] ? `${counts[i]} ${name.toLowerCase()}` : [])).join(", ") || "none"}`;
  return (
    <div class="chart">
      <div
        class="plot"
        role="img"
        aria-label={columns
          .filter(({ counts }) => sum(counts) > 0)
          .map(inWords)
          .join("; ")}
      >
        {columns.map((column) => (
          <div key={column.label} class="column" title={inWords(column)}>
            {series.map(({ name, look }, i) =>
              column.counts[i] ? (
                <div key={name} class={look} style={{ height: `${(column.counts[i] / tallest) * 82}%` }} />
              ) : null,
            )}
            <span>{sum(column.counts) || ""}</span>
          </div>
        ))}
        {line && (
          <span class="upright" style={{ left: `${line.at * 100}%` }}>
            <span>{line.label}</span>
          </span>
        )}
      </div>
      <div class="axis" aria-hidden="true">
        {axis.map((label) => (
          <span key={label}>{label}</span>
        ))}
      </div>
      <ul class="legend">
        {series.map(({ name, look }, i) => (
          <li key={name}>
            <span class={look} />
            {name} <strong>{sum(columns.map(({ counts }) => counts[i] ?? 0))}</strong>
          </li>
        ))}
      </ul>
    </div>
  );
}
