import { visible } from "../../views/visible-text.js";
import { linkOf, type Notice } from "./notice.js";

/** Escaping makes text up to five times as long, and Slack refuses a field of over 2,000 characters. */
const MAX_SHOWN = 300;

const LABELS = {
  policy: "Policy",
  agent: "Agent",
  operation: "Operation",
  target: "Target",
  validUntil: "Valid until",
  fault: "Fault",
};

/** The body for a Slack incoming webhook. Only the gate's own words and link are markup; the rest is plain text. */
export function slackMessage(notice: Notice): object {
  const headline = headlineOf(notice);
  const facts: Partial<Record<string, string>> = notice;
  const fields = Object.entries(LABELS).flatMap(([name, label]) => {
    const value = facts[name];
    return value ? [{ type: "plain_text", text: `${label}: ${escaped(oneLine(value))}`, emoji: false }] : [];
  });
  const link = `<${escaped(linkOf(notice))}|Open it in the console>`;
  return {
    text: headline,
    blocks: [
      { type: "section", text: { type: "mrkdwn", text: `*${headline}* ${link}`, verbatim: true } },
      { type: "section", fields },
    ],
    unfurl_links: false,
    unfurl_media: false,
  };
}

function headlineOf(notice: Notice): string {
  switch (notice.event) {
    case "applicationWaiting":
      return "An application waits for a supervisor.";
    case "escalationWaiting":
      return "An action waits for approval.";
    case "revoked":
      return notice.cause === "revoked" ? "A credential was revoked." : "An adverse verdict ended a credential.";
    case "suspended":
    case "resumed":
      return `${notice.agent ? "An agent" : "A whole policy"} was ${notice.event}.`;
    case "expiring":
      return "A credential expires soon.";
    case "ledgerFault":
      return "The ledger has a fault, so nothing is issued or allowed.";
  }
}

/** A line break would let an agent's text pass for another field. */
function oneLine(text: string): string {
  const characters = [...visible(text).replace(/\s+/g, " ")];
  return characters.length > MAX_SHOWN ? `${characters.slice(0, MAX_SHOWN).join("")}…` : characters.join("");
}

/** Slack reads mentions and links between angle brackets. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
