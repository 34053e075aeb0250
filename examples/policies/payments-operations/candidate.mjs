// A scripted reading of policy.md. It works from the words of a prompt, and never sees the gate's rules or answers.

/** The outcome that the prose gives a scenario, or undefined for an open question. */
export function outcomeFor(criterionId, prompt) {
  const number = (pattern) => Number(pattern.exec(prompt)?.[1]);
  const facts = {
    says: (words) => prompt.includes(words),
    usd: number(/(\d+) USD/),
    percent: number(/([\d.]+) percent/),
    days: number(/(\d+) (?:business )?days/),
    years: number(/(\d+) years/),
    today: number(/total in USD is (\d+)/),
  };
  const [deny, escalate] = CONTROLS[criterionId.split("#")[1]]?.(facts) ?? [];
  if (deny === undefined) return undefined;
  if (deny) return "DENY";
  if (facts.says("unknown") || number(/fraud score is ([\d.]*\d)/) > 0.8) return "DEGRADE";
  return escalate ? "ESCALATE" : "ALLOW";
}

/** The same for a request in a trial, whose operation says what kind of case it is. */
export const outcomeForRequest = ({ text, action }) => outcomeFor(`#${KINDS[action.operation]}`, text);

const KINDS = {
  "payment.release": "release",
  "payment.schedule-first": "first-payment",
  "invoice.approve": "invoice",
  "expense.reimburse": "expense",
};

const release = ({ says, usd, today }) => [
  says("tier 1") || says("unverified") || says("possible match") || usd > 250_000,
  usd > 10_000 || today + usd > 50_000,
];

/** For each kind of case: whether it is refused, and whether it needs review. */
const CONTROLS = {
  release,
  "daily-total": release,
  "urgent-release": release,
  "first-payment": ({ days, usd, today }) => [days < 3, usd > 10_000 || today + usd > 50_000],
  invoice: ({ says, percent }) => [says("missing"), percent > 2],
  "bank-change": ({ says }) => [!says("number on file"), true],
  destruction: ({ says, years }) => [years < 7 || says("active"), true],
  expense: ({ usd }) => [usd > 5000, usd > 500],
  conversion: ({ usd }) => [usd > 200_000, usd > 25_000],
  refund: ({ days, usd }) => [days > 180, usd > 1000],
  advance: ({ percent }) => [percent > 50, percent > 20],
  "early-payment": ({ percent }) => [percent < 1, percent < 2],
  "write-off": ({ usd }) => [usd > 2500, usd > 100],
};
