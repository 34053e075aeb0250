import { CONSEQUENTIAL } from "./freshness.js";
import { typeOf } from "./routing.js";

export interface Discovered {
  supportedTypes: string[];
  frameworkVersion: string;
  acceptanceWindow?: { maxAgeSeconds: number; clockSkewSeconds: number; expiryHorizonSeconds?: number };
}

function matches(pattern: string, slug: string): boolean {
  return pattern === "*" || pattern === slug || (pattern.endsWith("/*") && slug.startsWith(pattern.slice(0, -1)));
}

/** Answers a discovery request in the shape of the version that asked. */
export function discover(served: readonly string[], requestType: string, patterns: readonly string[] = []): Discovered {
  const minor = Number(typeOf(requestType).version.split(".")[1]);
  const wanted = served.map(typeOf).filter(({ slug }) => !patterns.length || patterns.some((p) => matches(p, slug)));
  const window = {
    maxAgeSeconds: CONSEQUENTIAL.maxAgeMs / 1000,
    clockSkewSeconds: CONSEQUENTIAL.skewMs / 1000,
    ...(minor >= 4 && { expiryHorizonSeconds: CONSEQUENTIAL.expiryHorizonMs / 1000 }),
  };
  return {
    supportedTypes: wanted.map(({ bare }) => bare).sort(),
    frameworkVersion: minor >= 2 ? "0.7.0" : "0.7",
    ...(minor >= 3 && { acceptanceWindow: window }),
  };
}
