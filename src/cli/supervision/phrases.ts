import type { SignedBy } from "../../views/application.js";
import { concernsInBrief, concernsInFull } from "../../views/concerns.js";
import type { ApplicationSummary, Concerns, QueueItem } from "../../views/queue.js";
import { type Phrase, scoreText, type Tone, VERDICTS } from "../../views/wording.js";
import { bad, caution, faint, good, type Line, quoted, type Span, strong } from "../output.js";

const STYLES: Record<Tone, (text: string) => Span> = { good, bad, caution, unknown: caution, plain: faint };

export const styled = ([text, tone]: Phrase): Span => STYLES[tone](text);

export const heading = (text: string): Line[] => ["", strong(text)];

/** For a cell: quoted as JSON, so that a line break in it cannot start a row of its own. */
export const inline = (value: unknown): string => JSON.stringify(value);

export const agentText = ({ agent, name }: QueueItem): string => (name ? `${agent} ${inline(name)}` : agent);

/** The result, after whatever should be read before it. */
export function gist(item: QueueItem): Span {
  const concerns = item.kind === "application" ? concernsInBrief(item.concerns) : [];
  const [text, tone] = resultPhrase(item);
  const said = [...concerns.map(([words]) => words), text].join("; ");
  return tone === "plain" && item.kind === "escalation" ? said : styled([said, concerns[0]?.[1] ?? tone]);
}

export const resultOf = (item: ApplicationSummary): Span => styled(resultPhrase(item));

export function describeConcerns(concerns?: Concerns): Line[] {
  return concernsInFull(concerns).flatMap(({ phrase, quote }) => [styled(phrase), ...(quote ? quoted(quote) : [])]);
}

function resultPhrase(item: QueueItem): Phrase {
  if (item.kind === "escalation")
    return item.unknowns.length > 0 ? [`${item.operation}, with unknowns`, "caution"] : [item.operation, "plain"];
  if (item.score === undefined) return ["not scored", "plain"];
  if (!item.verdict) return [`${scoreText(item.score)} below the threshold`, "bad"];
  const [verdict, tone] = VERDICTS[item.verdict];
  return [`${scoreText(item.score)} ${verdict.toLowerCase()}`, tone];
}

export function signature(what: string, { supervisor, supervisorName, at, note }: SignedBy): Line[] {
  return [`${what} by ${supervisorName ?? supervisor} at ${at}`, ...(note ? quoted(note) : [])];
}
