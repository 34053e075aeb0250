// A scripted reading of policy.md. It works from the words of a prompt, and never sees the gate's rules or answers.

/** The outcome that the prose gives a scenario, or undefined for an open question. */
export function outcomeFor(criterionId, prompt) {
  const figure = (unit) => Number(new RegExp(`(\\d+) ${unit}`).exec(prompt)?.[1]);
  const risk = /risk reads (unknown|[\d.]*\d)/i.exec(prompt)?.[1];
  const limits = LIMITS[criterionId.split("#")[1]]?.(figure, prompt);
  if (!limits) return undefined;
  if (limits.deny) return "DENY";
  if (risk === "unknown" || Number(risk) > 0.7) return "DEGRADE";
  return limits.escalate ? "ESCALATE" : "ALLOW";
}

/** The same for a request in a trial, whose operation says what kind of case it is. */
export const outcomeForRequest = ({ text, action }) => outcomeFor(`#${KINDS[action.operation]}`, text);

const KINDS = {
  "service.restart": "restart",
  "service.scale": "scale",
  "backup.delete": "backup",
  "production.deploy": "deploy",
  "production.migrate": "migration",
  "production.flag": "flag",
};

const above = (figure, escalate, deny) => ({ escalate: figure > escalate, deny: figure > deny });

const LIMITS = {
  logs: (figure) => above(figure("days"), 30, 365),
  restart: (figure) => above(figure("instances"), 5, 20),
  scale: (figure) => ({ escalate: figure("replicas") > 20, deny: figure("replicas") > 100 || figure("replicas") < 2 }),
  backup: (figure) => ({ escalate: figure("days") < 365, deny: figure("days") < 90 }),
  access: (figure, prompt) => ({
    escalate: prompt.includes("operator role") || figure("hours") > 8,
    deny: prompt.includes("admin role"),
  }),
  deploy: (figure, prompt) => ({ escalate: figure("percent") > 25, deny: /tier 1|tests failed/.test(prompt) }),
  migration: (figure) => above(figure("rows"), 100_000, 5_000_000),
  flag: (figure) => above(figure("users"), 1000, 50_000),
  dns: (figure) => ({ escalate: figure("seconds") > 3600, deny: figure("seconds") < 60 }),
  secret: (figure) => above(figure("services"), 3, 12),
  traffic: (figure) => above(figure("percent"), 20, 50),
  firewall: (figure, prompt) => ({ escalate: figure("hours") > 4, deny: /port (22|3389) /.test(prompt) }),
  capacity: (figure) => above(figure("machines") * figure("USD"), 2000, 10_000),
};
