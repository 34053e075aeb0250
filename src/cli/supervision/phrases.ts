import type { SignedBy } from "../../views/application.js";
import type { QueueItem } from "../../views/queue.js";
import { type Phrase, scoreText, type Tone, VERDICTS } from "../../views/wording.js";
import { bad, caution, faint, good, type Line, quoted, type Span, strong } from "../output.js";

const STYLES: Record<Tone, (text: string) => Span> = { good, bad, caution, unknown: caution, plain: faint };

export const styled = ([text, tone]: Phrase): Span => STYLES[tone](text);

export const heading = (text: string): Line[] => ["", strong(text)];

/** For a cell: quoted as JSON, so that a line break in it cannot start a row of its own. */
export const inline = (value: unknown): string => JSON.stringify(value);

export const agentText = ({ agent, name }: QueueItem): string => (name ? `${agent} ${inline(name)}` : agent);

export function gist(item: QueueItem): Span {
  if (item.kind === "escalation")
    return item.unknowns.length > 0 ? caution(`${item.operation}, with unknowns`) : item.operation;
  if (item.score === undefined) return faint("not scored");
  if (!item.verdict) return bad(`${scoreText(item.score)} below the threshold`);
  const [verdict, tone] = VERDICTS[item.verdict];
  return styled([`${scoreText(item.score)} ${verdict.toLowerCase()}`, tone]);
}

export function signature(what: string, { supervisor, supervisorName, at, note }: SignedBy): Line[] {
  return [`${what} by ${supervisorName ?? supervisor} at ${at}`, ...(note ? quoted(note) : [])];
}
