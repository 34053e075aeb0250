import { z } from "zod";
import { parseTimestamp } from "../../crypto/time.js";
import { NS } from "../../protocol/catalogue.js";
import { APPROVAL_TYPE } from "../approval.js";
import { STATUS_TYPE } from "../bundle.js";

// The members that the checks read. Signatures and digests cover the rest.

const text = z.string();
const time = text.refine((value) => parseTimestamp(value) !== undefined);

export const credentialShape = z.object({
  type: z.array(text),
  issuer: text,
  validFrom: time,
  validUntil: time,
  credentialSubject: z.object({
    ...{ id: text, relationship: text, applicationId: text, policy: text, policyVersion: text, policyDigest: text },
    verdict: z.enum(["validated", "failedHeldOut"]),
    tier: z.number(),
    scope: z.array(text),
    accountable: z.array(text).optional(),
  }),
  proof: z.array(z.object({ verificationMethod: text })),
});

export const policyShape = z.object({
  id: text,
  version: text,
  threshold: z.number(),
  credentialLifetime: z.number(),
  tiers: z.array(z.object({ tier: z.number(), minScore: z.number().optional(), scope: z.array(text) })),
});

export const provenShape = z.object({ entry: z.object({ index: z.number() }), inclusion: z.array(text) });

export const statusShape = z.object({
  type: z.literal(STATUS_TYPE),
  asOf: time,
  credentialId: text,
  revoked: z.boolean(),
  covers: z.object({ policy: text, checkpoint: text }),
  ext: z.object({ [NS]: z.object({ standing: text, validUntil: time.optional(), scope: z.array(text).optional() }) }),
});

export const statementShape = z.strictObject({
  ...{ type: z.literal(APPROVAL_TYPE), gate: text, applicationId: text, agent: text, issueBy: time },
  ...{ policy: text, policyVersion: text, policyDigest: text, understanding: text },
  ...{ verdict: text, tier: z.number(), scope: z.array(text) },
  // A bundle is verified long afterwards.
  proof: z.object({ expires: z.never().optional() }),
});

export const entryShapes = {
  application: z.object({ policy: z.object({ digest: text }), accountable: z.array(text) }),
  understanding: z.object({ passed: z.boolean(), score: z.number(), threshold: z.number() }),
  approval: z.object({ passed: z.boolean(), supervisor: text }),
  issuance: z.object({ credentialId: text, gates: z.object({}) }),
};
