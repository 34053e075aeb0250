import type { VNode } from "preact";
import { MINUTE, timestamp } from "../../crypto/time.js";
import { type Filters, setFilters } from "../route.js";

/** The address holds a timestamp, so that a shared link means the same in every zone. `until` includes its whole minute. */
export function TimeFilter({ filters, name }: { filters: Filters; name: "since" | "until" }): VNode {
  const time = Date.parse(filters[name] ?? "");
  const local = Number.isNaN(time) ? "" : timestamp(time - new Date(time).getTimezoneOffset() * MINUTE).slice(0, 16);
  function choose({ value, validity }: HTMLInputElement): void {
    // A half-typed time, or year, is left alone.
    if (!validity.valid) return;
    setFilters({ [name]: value && timestamp(Date.parse(value) + (name === "until" ? MINUTE - 1 : 0)) });
  }
  return (
    <label class="time-filter">
      {name === "since" ? "From" : "Up to"}
      <input
        type="datetime-local"
        min="2000-01-01T00:00"
        max="9998-12-31T23:59"
        value={local}
        onChange={({ currentTarget }) => choose(currentTarget)}
      />
    </label>
  );
}
