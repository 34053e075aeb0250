import { warningsInBrief } from "../../views/cautions.js";
import { concernsInFull } from "../../views/concerns.js";
import { approvalsText } from "../../views/present-state.js";
import type { ApplicationSummary, Concerns, QueueItem } from "../../views/queue.js";
import type { TimelineEvent } from "../../views/timeline.js";
import { eventPhrase } from "../../views/timeline-wording.js";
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
  const concerns = warningsInBrief(item);
  const [text, tone] = resultPhrase(item);
  const said = [...concerns.map(([words]) => words), text].join("; ");
  return tone === "plain" && item.kind === "escalation" && concerns.length === 0
    ? said
    : styled([said, concerns[0]?.[1] ?? tone]);
}

export const resultOf = (item: ApplicationSummary): Span => styled(resultPhrase(item));

export function describeConcerns(concerns?: Concerns): Line[] {
  return concernsInFull(concerns).flatMap(({ phrase, quote }) => [styled(phrase), ...(quote ? quoted(quote) : [])]);
}

function resultPhrase(item: QueueItem): Phrase {
  if (item.kind === "escalation") {
    const { operation, state, approvalsNeeded, unknowns } = item;
    const text = state === "waiting" && approvalsNeeded > 1 ? `${operation} (${approvalsText(item)})` : operation;
    return unknowns.length > 0 ? [`${text}, with unknowns`, "caution"] : [text, "plain"];
  }
  if (item.score === undefined) return ["not scored", "plain"];
  if (!item.verdict) return [`${scoreText(item.score)} below the threshold`, "bad"];
  const [verdict, tone] = VERDICTS[item.verdict];
  return [`${scoreText(item.score)} ${verdict.toLowerCase()}`, tone];
}

export function describeEvent(event: TimelineEvent): Line[] {
  const { at, by, byName, note } = event;
  return [[styled(eventPhrase(event)), `${by ? ` by ${byName ?? by}` : ""} at ${at}`], ...(note ? quoted(note) : [])];
}

export const describeTimeline = (events: TimelineEvent[]): Line[] => [
  ...heading("Timeline"),
  ...events.flatMap(describeEvent),
];
