import type { Signer } from "../../crypto/keys.js";
import type { Clock } from "../../crypto/time.js";
import { bodyDigestOf, proveRequest } from "./request-proof.js";

export interface SignedRequestInit extends RequestInit {
  /** The `decisionId` of an escalation that a supervisor has approved. */
  approval?: string;
  /** The delegation that the agent acts under. */
  delegation?: string;
}

/**
 * A `fetch` that signs each request for a guarded service. It follows no redirect, since a proof is for one URL.
 *
 * @example
 * const send = signedFetch(await readKeyFile("key.json"));
 * const response = await send("https://payments.example.com/invoices/8274");
 */
export function signedFetch(
  signer: Signer,
  { clock = Date.now }: { clock?: Clock } = {},
): (url: string | URL, init?: SignedRequestInit) => Promise<Response> {
  return async (address, { approval, delegation, ...init } = {}) => {
    const { origin, pathname, search } = new URL(address);
    const url = origin + pathname + search;
    const request = new Request(url, { ...init, redirect: "manual" });
    const contentType = request.headers.get("content-type") ?? "";
    const bodyDigest = bodyDigestOf(contentType, new Uint8Array(await request.clone().arrayBuffer()));
    const claims = { method: request.method, url, contentType, bodyDigest, approval, delegation };
    request.headers.set("authorization", await proveRequest(claims, signer, clock()));
    return fetch(request);
  };
}
