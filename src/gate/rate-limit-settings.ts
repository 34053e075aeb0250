import { z } from "zod";

/** A byte limit that is not set follows its request limit, at this much a request. */
const BYTES_PER_REQUEST = 2048;
/** Room for a few of the largest documents. */
const MIN_BYTES = 1024 * 1024;

const REQUESTS = "must be a whole number of requests a minute, 1 or more";
const BYTES = `must be a whole number of bytes a minute, ${MIN_BYTES} or more`;
const requests = z.int(REQUESTS).min(1, REQUESTS);
const bytes = z.int(BYTES).min(MIN_BYTES, BYTES).optional();

const bytesFor = (requestLimit: number): number => Math.max(MIN_BYTES, requestLimit * BYTES_PER_REQUEST);

const limits = z
  .strictObject(
    {
      perAddress: requests.default(6_000),
      perKey: requests.default(3_000),
      perSupervisor: requests.default(6_000),
      perRelyingParty: requests.default(120_000),
      bytesPerAddress: bytes,
      bytesPerKey: bytes,
      bytesPerRelyingParty: bytes,
    },
    {
      error: ({ code }) =>
        code === "invalid_type" ? "must be true, false, or limits such as { perAddress: 600 }" : undefined,
    },
  )
  .transform((given) => ({
    ...given,
    bytesPerAddress: given.bytesPerAddress ?? bytesFor(given.perAddress),
    bytesPerKey: given.bytesPerKey ?? bytesFor(given.perKey),
    bytesPerRelyingParty: given.bytesPerRelyingParty ?? bytesFor(given.perRelyingParty),
  }));

export type RateLimitSettings = z.output<typeof limits>;

/** `true`, or no value, is the default limits; `false` is none, and parses to undefined. */
export const rateLimitSettings = z.preprocess(
  (value) => (value === false ? undefined : value === true ? {} : (value ?? {})),
  limits.optional(),
);
