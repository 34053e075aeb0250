import type { VNode } from "preact";

/** Strokes on a grid of 16. Each tone has its own shape, so that colour is never the only sign. */
const PATHS = {
  good: "M3.5 8.5l3 3 6-7",
  bad: "M4 4l8 8M12 4l-8 8",
  caution: "M8 3v6M8 12.5v.1",
  unknown: "M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.5M8 12.8v.1",
  plain: "M4.5 8h7",
  queue: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  agents: "M3 5.5h10V13H3zM8 5.5v-3M6 8.5v1M10 8.5v1",
  activity: "M1.5 8h3l2-5 3 10 2-5h3",
  ledger: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  insight: "M3 13.5v-5M8 13.5v-11M13 13.5V6",
  key: "M7.5 8.5L13.5 2.5M11.5 4.5l2 2M8.3 10.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  back: "M9.5 3.5L5 8l4.5 4.5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
