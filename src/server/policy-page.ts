import markdownIt from "markdown-it";
import { DAY, HOUR, MINUTE, SECOND } from "../crypto/time.js";
import type { PublishedPolicy } from "../policy/published.js";
import { visible } from "../views/visible-text.js";

// Raw HTML stays text, and an image, which could tell its host who is reading, stays a link.
const markdown = markdownIt({ html: false }).disable("image");

const text = (value: string | number): string => markdown.utils.escapeHtml(visible(String(value)));

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.6 system-ui, sans-serif }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
article { border-block: 1px solid gray; margin-block: 1.5rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: start; vertical-align: top; padding: .4rem 1rem .4rem 0; border-bottom: 1px solid #8884 }
th { min-width: 10rem }
pre { white-space: pre-wrap }`;

const UNITS = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND });

/** Exactly: 90 minutes is not 1 hour. */
function inWords(duration: number): string {
  const [unit, size] = UNITS.find(([, size]) => duration % size === 0) ?? ["millisecond", 1];
  return (duration / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" });
}

type Row = [heading: string | number, ...cells: (string | number)[]];

function table(caption: string, columns: string[], rows: Row[]): string {
  const head = columns.map((column) => `<th scope="col">${text(column)}</th>`).join("");
  const body = rows.map(
    ([heading, ...cells]) =>
      `<tr><th scope="row">${text(heading)}</th>${cells.map((cell) => `<td>${text(cell)}</td>`).join("")}</tr>`,
  );
  return `<h2>${text(caption)}</h2><table>${head && `<tr>${head}</tr>`}${body.join("")}</table>`;
}

function examRows({ draw, threshold, marking, respondWithin, maxAttempts }: PublishedPolicy): Row[] {
  return [
    [
      "Items",
      `Open questions: ${draw.criteria}. Scenarios: ${draw.scenarios}. Trials: ${draw.trials ?? 0}. Held out: ${draw.heldOut}.`,
    ],
    ["Threshold", `${threshold}. ${marking.scoreRule}`],
    ["Held-out items", marking.heldOutRule],
    ["Critical items", marking.criticalRule],
    ["Grader", marking.grader],
    ["Time to answer", inWords(respondWithin)],
    ["Attempts a day", maxAttempts],
  ];
}

/** The published policy for a person. It shows nothing that the JSON does not, and runs no script. */
export function policyPage(policy: PublishedPolicy, gate: string): string {
  const { id, version, title, tiers, requires, credentialLifetime, examCommitment } = policy;
  const heading = `# ${title}\n`;
  const prose = policy.text.startsWith(heading) ? policy.text.slice(heading.length) : policy.text;
  const tierRows = tiers.map(({ tier, minScore, scope }): Row => [tier, minScore ?? "any", scope.join(", ") || "none"]);
  const requiredRows = requires.map(({ type, issuers }): Row => [type, issuers.join(", ")]);
  const issuanceRows: Row[] = [
    ["Gate", gate],
    ["Credential lifetime", inWords(credentialLifetime)],
    ["Exam commitment", examCommitment],
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${text(title)}</title>
<style>${STYLE}</style>
<main>
<h1>${text(title)}</h1>
<p>Policy <code>${text(id)}/${text(version)}</code>. An agent is admitted by an exam on this text and a supervisor's approval.</p>
<article>${markdown.render(visible(prose))}</article>
${table("The exam", [], examRows(policy))}
${table("Tiers", ["Tier", "Lowest score", "Scope"], tierRows)}
${requires.length > 0 ? table("Required credentials", ["Type", "Issued by one of"], requiredRows) : ""}
${table("Issuance", [], issuanceRows)}
</main>
</html>`;
}
