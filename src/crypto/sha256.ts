import { hash } from "node:crypto";

// Bundlers swap this file for sha256.browser.ts: see "browser" in package.json.

export function sha256(data: string | Uint8Array): Uint8Array {
  // Going through a string puts the result in Node's buffer pool, at half the cost of allocating a buffer.
  return Buffer.from(hash("sha256", data, "binary"), "binary");
}

export function sha256Hex(data: string | Uint8Array): string {
  return hash("sha256", data, "hex");
}
