import { z } from "zod";
import { isDid } from "../crypto/did.js";
import { durationSchema } from "../crypto/duration.js";
import { MINUTE } from "../crypto/time.js";
import { DEFAULT_TIMEOUT, findCycle, RANKS } from "./reference.js";
import { isAuthenticated, problemWithTemplate } from "./url-template.js";

const authority = z
  .strictObject({
    url: z.string().trim(),
    /** The key that signs this authority's answers. */
    did: z.string().trim().refine(isDid, "must be a DID, such as did:key:z6Mk…").optional(),
    /** Another authority, whose answer is that DID, so that the key can change while the gate runs. */
    didFrom: z.string().optional(),
    rank: z.string().trim().toLowerCase().pipe(z.enum(RANKS)).default("system"),
    timeout: durationSchema(MINUTE).default(DEFAULT_TIMEOUT),
    /** `body`: the whole JSON body is the value, as an ordinary REST service gives it. */
    answer: z.string().trim().toLowerCase().pipe(z.literal("body")).optional(),
    /** The environment variable that holds a bearer token. */
    tokenEnv: z
      .string()
      .trim()
      .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not the token itself")
      .optional(),
    /** Lets a reversible action reuse a recent answer, even though the authority may be down by then. */
    cache: z.boolean().optional(),
  })
  .superRefine(({ url, did, didFrom, answer, tokenEnv }, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    const problem = problemWithTemplate(url);
    if (problem) refuse("url", problem);
    else if (!isAuthenticated(url) && did === undefined && didFrom === undefined) {
      refuse("url", "is not on loopback, so it needs https, or a did that signs its answers");
    } else if (!isAuthenticated(url) && tokenEnv !== undefined) {
      refuse("tokenEnv", "needs an https url, or the token could be read on its way");
    }
    if (answer && (did ?? didFrom) !== undefined) refuse("answer", "cannot be body when answers are signed");
    if (did !== undefined && didFrom !== undefined) refuse("didFrom", "cannot be used with did: a chain has one root");
  });

export type AuthoritySettings = z.output<typeof authority>;
export type AuthoritiesSettings = Record<string, AuthoritySettings>;

/** Following `didFrom` must end at an authority that these settings vouch for themselves. */
function problemWithChain(name: string, all: ReadonlyMap<string, AuthoritySettings>): string | undefined {
  const { didFrom, rank } = all.get(name) as AuthoritySettings;
  if (didFrom === undefined) return undefined;
  const voucher = all.get(didFrom);
  if (!voucher) return `names ${didFrom}, which is not one of the authorities`;
  const cycle = findCycle(name, (link) => [all.get(link)?.didFrom ?? []].flat());
  if (cycle) return `goes round in a circle and reaches no root: ${cycle.join(" → ")}`;
  return RANKS.indexOf(voucher.rank) > RANKS.indexOf(rank)
    ? `names ${didFrom}, whose rank (${voucher.rank}) is too low to vouch for a ${rank}`
    : undefined;
}

/** The `authorities` of gate.yaml. */
export const authoritiesSettings = z
  .record(z.string(), authority)
  .nullish()
  .transform((settings, context): AuthoritiesSettings => {
    const all = new Map(Object.entries(settings ?? {}));
    for (const name of all.keys()) {
      const message = problemWithChain(name, all);
      if (message) context.addIssue({ code: "custom", path: [name, "didFrom"], message });
    }
    return settings ?? {};
  });
