export type { Refusal } from "../../client/refusal.js";
export { type Admitted, type DescribeAction, type GuardOptions, guard } from "./guard.js";
export { type SignedRequestInit, signedFetch } from "./signed-fetch.js";
