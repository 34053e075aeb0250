import type { VNode } from "preact";
import { DAY, HOUR, MINUTE } from "../../crypto/time.js";
import { counted } from "../../views/wording.js";

const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export function span(duration: number): string {
  if (duration >= 2 * DAY) return counted(Math.floor(duration / DAY), "day");
  if (duration >= 6 * HOUR) return counted(Math.floor(duration / HOUR), "hour");
  if (duration >= HOUR) return `${Math.floor(duration / HOUR)} h ${Math.floor((duration % HOUR) / MINUTE)} min`;
  return duration >= MINUTE ? `${Math.floor(duration / MINUTE)} min` : "under a minute";
}

/** "3 hours ago" or "in 3 hours"; when `bare`, just "3 hours". */
export function Time({ at, bare }: { at: string; bare?: boolean }): VNode {
  const age = Date.now() - Date.parse(at);
  const length = span(Math.abs(age));
  const relative = Math.abs(age) < MINUTE ? "just now" : age > 0 ? `${length} ago` : `in ${length}`;
  return (
    <time dateTime={at} title={EXACT.format(Date.parse(at))}>
      {bare ? length : relative}
    </time>
  );
}

/** To the second, in this browser's zone. */
export const ExactTime = ({ at }: { at: string }): VNode => (
  <time dateTime={at} title={at}>
    {EXACT.format(Date.parse(at))}
  </time>
);
