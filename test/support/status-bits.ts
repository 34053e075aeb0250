import { gunzipSync } from "node:zlib";

/** Fetches the list that a credential's status entry names, and reads its bit. */
export async function statusBit({ statusListCredential, statusListIndex, statusPurpose }) {
  const { credentialSubject } = await (await fetch(statusListCredential)).json();
  if (credentialSubject.statusPurpose !== statusPurpose) throw new Error("the list has another purpose");
  const bits = gunzipSync(Buffer.from(credentialSubject.encodedList.slice(1), "base64url"));
  return Boolean(bits[statusListIndex >> 3] & (0x80 >> (statusListIndex % 8)));
}
