import { hash } from "node:crypto";

// Bundlers swap this file for sha256.browser.ts: see "browser" in package.json.

export function sha256(data: string | Uint8Array): Uint8Array {
  // By way of a string, the result is a slice of the buffer pool, which costs half as much as a buffer of its own.
  return Buffer.from(hash("sha256", data, "binary"), "binary");
}

export function sha256Hex(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}
