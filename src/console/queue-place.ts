import type { Filters } from "./route.js";

// The filters and page of the queue as this tab last showed it.

const KEY = "queue";

export function rememberQueue(filters: Filters): void {
  sessionStorage.setItem(KEY, String(new URLSearchParams(filters as Record<string, string>)));
}

export const queueFilters = (): Filters => Object.fromEntries(new URLSearchParams(sessionStorage.getItem(KEY) ?? ""));

export function queueLink(): string {
  const query = sessionStorage.getItem(KEY);
  return query ? `#/queue?${query}` : "#/queue";
}
