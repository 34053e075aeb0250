import { hash } from "node:crypto";

// Bundlers swap this file for sha256.browser.ts: see "browser" in package.json.

export function sha256(data: string | Uint8Array): Uint8Array {
  return hash("sha256", data, "buffer");
}

export function sha256Hex(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}
