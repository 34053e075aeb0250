import { z } from "zod";
import { isDid } from "../crypto/did.js";
import { ed25519KeyOf } from "../crypto/keys.js";
import { modelSettings } from "../exam/entailment/settings.js";
import { judgeSettings } from "../exam/judge/settings.js";
import { authoritiesSettings } from "../signals/settings.js";
import { isPostgres } from "../store/store.js";
import { webhookSettings, webhooksSettings } from "./notices/hooks.js";
import { rateLimitSettings } from "./rate-limit-settings.js";
import { httpUrl, listOf, unique, variableFor } from "./setting-types.js";
import { witnessesSettings } from "./witnesses/settings.js";

const did = z
  .string()
  .trim()
  .refine(isDid, { error: "must be a DID, such as the one that `admission-gate keygen` prints", abort: true })
  .refine((text) => !text.startsWith("did:key:z6M") || ed25519KeyOf(text), "is not a whole did:key; copy it again");

const party = z.strictObject({
  did,
  name: z.string().optional(),
  /** Policy ids. Absent means all. */
  policies: z.array(z.string().trim()).optional(),
});

const relyingParty = party.extend({
  /** The environment variable that holds a fixed bearer token, for a gateway that cannot sign. */
  tokenEnv: variableFor("token").optional(),
  /** The agents that a gateway knows by names of its own. */
  subjects: z
    .record(z.string(), did)
    .refine(
      (names) => !Object.keys(names).some(isDid),
      "must give each name its DID, as in { billing-bot: did:key:z6Mk... }",
    )
    .optional(),
});

const anchor = z.strictObject({
  namespace: z
    .string()
    .regex(/^[a-z][a-z0-9-]*(\.[a-z0-9-]+)+$/, "must be a reverse domain name, such as com.example.registry"),
  url: httpUrl,
});

const origin = httpUrl
  .refine((url) => `${new URL(url).origin}/` === new URL(url).href, "must be an origin, with no path")
  .transform((url) => new URL(url).origin);

const subnet = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

const proxy = z
  .string()
  .trim()
  .refine((text) => subnet.safeParse(text).success, "must be an IP address, or a subnet such as 10.0.0.0/8")
  .refine((text) => !text.endsWith("/0"), "would let anyone choose their own address; name the proxy");

/** gate.yaml. */
export const settingsSchema = z
  .strictObject({
    publicUrl: httpUrl
      .refine((url) => !/[?#@]/.test(url), "must have no query, fragment or password")
      .transform((url) => new URL(url).href.replace(/\/+$/, ""))
      .optional(),
    supervisors: listOf(party).superRefine(unique("did")),
    relyingParties: listOf(relyingParty).superRefine(unique("did")),
    statusAccess: z.enum(["public", "relyingParties"]).default("public"),
    rateLimit: rateLimitSettings.prefault(true),
    /** The addresses or subnets of the proxies whose X-Forwarded-For is believed. */
    trustProxy: listOf(proxy),
    database: z.string().trim().refine(isPostgres, "must be a postgres:// URL; leave it out for SQLite").optional(),
    submissionOrigins: listOf(origin),
    authorities: authoritiesSettings,
    anchors: listOf(anchor).superRefine(unique("namespace")),
    witnesses: witnessesSettings,
    grader: modelSettings.optional(),
    judge: judgeSettings.optional(),
    webhook: webhookSettings.optional(),
    webhooks: webhooksSettings,
  })
  .refine(({ grader, judge }) => !(grader && judge), {
    path: ["grader"],
    error: "cannot be set beside judge: only one of them grades",
  });

export type Settings = z.output<typeof settingsSchema>;
export type Party = z.output<typeof party>;

/** The listed party with this DID, if it may act under the policy or, with none named, under any. */
export function findParty<P extends Party>(
  parties: readonly P[],
  did: string | undefined,
  policyId?: string | null,
): P | undefined {
  const party = parties.find((listed) => listed.did === did);
  return !policyId || (party?.policies?.includes(policyId) ?? true) ? party : undefined;
}
