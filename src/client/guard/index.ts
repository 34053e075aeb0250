export { type Admitted, type DescribeAction, type GuardOptions, guard } from "./guard.js";
export type { Refusal } from "./refusal.js";
export { type SignedRequestInit, signedFetch } from "./signed-fetch.js";
