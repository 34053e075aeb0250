import { z } from "zod";
import { durationSchema } from "../../crypto/duration.js";
import { DAY } from "../../crypto/time.js";
import { httpUrl, listOf, unique, variableFor } from "../setting-types.js";
import { EVENTS, type Notice } from "./notice.js";

const FORMATS = ["json", "slack", "brief"] as const;

const format = z.string().trim().toLowerCase().pipe(z.enum(FORMATS));
const events = z
  .array(z.string().trim().pipe(z.enum(EVENTS)))
  .min(1, "must name an event; leave it out for the default");

const common = {
  url: httpUrl.optional(),
  /** For a URL that is itself a secret, as Slack's are. */
  urlEnv: variableFor("URL").optional(),
  secretEnv: variableFor("secret").optional(),
  expiringWithin: durationSchema().default(3 * DAY),
};

const hasOneUrl = ({ url, urlEnv }: { url?: string; urlEnv?: string }): boolean => !url !== !urlEnv;
const ONE_URL = "needs either url or urlEnv, and not both";

/** `webhook` in gate.yaml: one hook, whose defaults are what version 0.1 sent. */
export const webhookSettings = z
  .strictObject({
    ...common,
    format: format.default("brief"),
    events: events.default(["applicationWaiting", "escalationWaiting"]),
  })
  .refine(hasOneUrl, ONE_URL);

/** `webhooks` in gate.yaml. */
export const webhooksSettings = listOf(
  z
    .strictObject({
      name: z
        .string()
        .trim()
        .regex(/^\P{Cc}{1,64}$/u, "must be 1 to 64 characters on one line"),
      ...common,
      format: format.default("json"),
      events: events.default([...EVENTS]),
    })
    .refine(hasOneUrl, ONE_URL),
).superRefine(unique("name"));

type HookSettings = z.output<typeof webhookSettings>;

export interface Hook extends HookSettings {
  /** What the outbox, the log and the metrics call it, since its URL may be a secret. */
  destination: string;
}

interface WithHooks {
  webhook?: HookSettings | undefined;
  webhooks: z.output<typeof webhooksSettings>;
}

/** An anchor's namespace has a dot and no colon, so it is never taken for a hook. */
export const isHook = (destination: string): boolean => /^webhook(:|$)/.test(destination);

/** Every hook, or those that chose this event. */
export function hooksOf({ webhook, webhooks }: WithHooks, event?: Notice["event"]): Hook[] {
  return [
    ...(webhook ? [{ ...webhook, destination: "webhook" }] : []),
    ...webhooks.map((hook) => ({ ...hook, destination: `webhook:${hook.name}` })),
  ].filter(({ events }) => !event || events.includes(event));
}
