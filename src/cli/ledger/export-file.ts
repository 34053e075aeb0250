import { createReadStream } from "node:fs";
import { open, rm } from "node:fs/promises";
import { NotAnExport } from "../../ledger/export.js";

/** Far above the largest entry, which holds a policy of 1 MiB with its prose. */
const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Never writes over a file, and leaves none behind if the ledger turns out to have a fault. */
export async function writeNewFile(file: string, pieces: AsyncIterable<string>, mode: number): Promise<void> {
  const handle = await open(file, "wx", mode);
  try {
    for await (const piece of pieces) await handle.appendFile(piece);
    await handle.sync();
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}

/** The lines that hold something, trimmed, which also drops a BOM and a CR. */
export async function* linesOf(file: string): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of createReadStream(file, "utf8")) {
    const lines = (chunk as string).split(/[\r\n]/);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    if (unfinished.length > MAX_LINE_LENGTH) throw new NotAnExport("a line is longer than 16 MiB");
    yield* lines.map((line) => line.trim()).filter(Boolean);
  }
  if (unfinished.trim()) yield unfinished.trim();
}
