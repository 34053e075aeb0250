export const MAX_LINE_BYTES = 32 * 1024 * 1024;

const NEWLINE = 0x0a;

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
    if (size > MAX_LINE_BYTES) {
      throw Object.assign(new Error(`an MCP message is over ${MAX_LINE_BYTES} bytes`), { code: "messageTooLarge" });
    }
  }
  if (size > 0) yield Buffer.concat(parts);
}
