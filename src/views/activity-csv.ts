import type { ActionSummary } from "./activity.js";
import { visible } from "./visible-text.js";

const COLUMNS: Record<string, (action: ActionSummary) => string | undefined> = {
  time: ({ at }) => at,
  agent: ({ agent }) => agent,
  operation: ({ operation }) => operation,
  target: ({ target }) => target,
  parameters: ({ params }) => JSON.stringify(params),
  outcome: ({ outcome }) => outcome,
  result: ({ result }) => result,
  reason: ({ reason, damaged }) => (damaged ? "recordDamaged" : reason),
  rule: ({ rule }) => rule,
  policy: ({ policy }) => policy,
  name: ({ name }) => name,
  principal: ({ principal }) => principal,
  resource: ({ resource }) => JSON.stringify(resource),
  id: ({ id }) => id,
};

/** Also after what another locale's spreadsheet takes for the end of a cell, whatever the quotes say. */
const FORMULA_START = /(^|[;\t\n])(?=[ "\u00a0\u3000]*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g;

function cell(text = ""): string {
  const inert = visible(text).replace(FORMULA_START, "$1'");
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

const line = (cells: (string | undefined)[]): string => `${cells.map(cell).join(",")}\r\n`;

export const CSV_HEADER = line(Object.keys(COLUMNS));

/** RFC 4180. An apostrophe goes before anything that a spreadsheet would run as a formula. */
export function csvRows(actions: ActionSummary[]): string {
  return actions.map((action) => line(Object.values(COLUMNS).map((read) => read(action)))).join("");
}
