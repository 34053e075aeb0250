import { randomUUID } from "node:crypto";
import { open, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Waits until a file, or a folder's list of names, is on the disk. */
export async function sync(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

export async function syncTree(folder: string): Promise<void> {
  for (const name of await readdir(folder, { recursive: true })) await sync(join(folder, name));
  await sync(folder);
}

/** A name beside `path`, under which to build what will then be moved there. */
export const draftOf = (path: string): string => `${path}.${randomUUID().slice(0, 8)}.partial`;

export async function moveDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  await sync(dirname(to));
}

/** After a crash the file holds the old text or the new, never a part. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  const draft = draftOf(path);
  try {
    await writeFile(draft, text, { flush: true, mode });
    await moveDurably(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
