import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { InvalidFile, UnreadableFile } from "./problems.js";

const MAX_BYTES = 1024 * 1024;

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "this is a folder, not a file",
  EACCES: "permission to read the file is denied",
};

/** Reads UTF-8 text with its BOM dropped and its line ends made `\n`, so that a re-save changes nothing. */
export async function readTextFile(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES })).catch((cause: NodeJS.ErrnoException) => {
    throw new UnreadableFile([{ file, line: 0, message: REASONS[cause.code ?? ""] ?? cause.message }], { cause });
  });
  if (bytes.length > MAX_BYTES) throw new InvalidFile([{ file, line: 0, message: "the file is larger than 1 MiB" }]);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (cause) {
    throw new InvalidFile([{ file, line: 0, message: "the file is not UTF-8", fix: "save it as UTF-8" }], { cause });
  }
}
