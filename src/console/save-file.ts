/** Hands the browser a file to download. */
export function saveFile(name: string, type: string, parts: string[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href));
}
