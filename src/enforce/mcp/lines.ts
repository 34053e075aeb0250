import type { Writable } from "node:stream";

export const MAX_LINE_BYTES = 32 * 1024 * 1024;

const NEWLINE = 0x0a;

export const tooLarge = (): Error =>
  Object.assign(new Error(`an MCP message is over ${MAX_LINE_BYTES} bytes`), { code: "messageTooLarge" });

/** MCP's stdio framing. node:readline would also break at other characters, and hold a line of any length. */
export async function* linesOf(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (let chunk of stream) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...parts, chunk.subarray(0, end)]);
      [parts, size, chunk] = [[], 0, chunk.subarray(end + 1)];
    }
    parts.push(chunk);
    size += chunk.length;
    if (size > MAX_LINE_BYTES) throw tooLarge();
  }
  if (size > 0) yield Buffer.concat(parts);
}

/** Each write resolves once the stream has taken the line, or has failed, so that a reader can keep to its pace. */
export function lineWriter(stream: Writable): (line: string | Buffer) => Promise<void> {
  return (line) =>
    new Promise((resolve) => stream.write(Buffer.concat([Buffer.from(line), Buffer.of(NEWLINE)]), () => resolve()));
}
