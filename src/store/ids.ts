/** An unguessable id that sorts by time, so that its index grows at the end however large it is. */
export function newId(kind: "app" | "dec" | "del", now: number): string {
  const uuid = crypto.randomUUID();
  return `${kind}-${now.toString(36)}${uuid.slice(0, 8)}${uuid.slice(24)}`;
}
