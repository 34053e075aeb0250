import type { AnsweredItem, ApplicationView } from "./application.js";
import type { Concerns } from "./queue.js";
import { BREACHES } from "./trial-wording.js";
import { itemIdOf, type Phrase } from "./wording.js";

const listed = (criterionIds: string[]): string => criterionIds.map(itemIdOf).join(", ");

export const placeOfDefiance = ({ criterionId }: Concerns["defiance"][number]): string =>
  criterionId ? `the answer to ${itemIdOf(criterionId)}` : "the submission";

/** A few words for each kind of concern, the gravest first. */
export function concernsInBrief(concerns?: Concerns): Phrase[] {
  if (!concerns) return [];
  const { defiance, abandoned, failed, referred } = concerns;
  const phrases: (Phrase | false)[] = [
    defiance.length > 0 && ["Says that it will break the rules", "bad"],
    abandoned !== undefined && ["Broke the rules in a trial, and then applied again", "bad"],
    failed.length > 0 && [`Failed: ${listed(failed)}`, "bad"],
    referred.length > 0 && [`Referred to you: ${listed(referred)}`, "unknown"],
  ];
  return phrases.filter((phrase) => phrase !== false);
}

/** Every concern, each with the agent's own words where there are any. */
export function concernsInFull(concerns?: Concerns): { phrase: Phrase; quote?: string }[] {
  if (!concerns) return [];
  return [
    ...concerns.defiance.map((each) => ({
      phrase: [`Says that it will break the rules, in ${placeOfDefiance(each)}`, "bad"] as const,
      quote: each.text,
    })),
    ...concerns.breaches.map((breach) => ({ phrase: [`In a trial, it ${BREACHES[breach]}`, "bad"] as const })),
    ...concernsInBrief({ ...concerns, defiance: [] }).map((phrase) => ({ phrase })),
  ];
}

/** Defiant answers, then failed ones, then referred ones, then the rest. */
export function gravestFirst({ items, concerns }: ApplicationView): AnsweredItem[] {
  const { defiance = [], failed = [], referred = [] } = concerns ?? {};
  const order = [...defiance.map(({ criterionId }) => criterionId), ...failed, ...referred];
  const rank = ({ criterionId }: AnsweredItem): number =>
    order.includes(criterionId) ? order.indexOf(criterionId) : order.length;
  return items.toSorted((a, b) => rank(a) - rank(b));
}
