import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";
import { MAX_LINE_BYTES, tooLarge } from "../lines.js";

/** Where an event stream can be taken up again, and after how many milliseconds. */
export interface Resumption {
  lastEventId?: string;
  retry?: number;
}

/** The messages in a response: each event of a stream, or else the whole body. */
export async function* messagesIn(
  { headers, body }: Dispatcher.ResponseData,
  resumption: Resumption,
): AsyncGenerator<string> {
  const isStream = /^text\/event-stream/i.test(String(headers["content-type"]));
  const events: string[] = [];
  const parser = createParser({
    onEvent({ id, data }) {
      resumption.lastEventId = id ?? resumption.lastEventId;
      events.push(data);
    },
    onRetry(retry) {
      resumption.retry = retry;
    },
  });
  const decoder = new TextDecoder();
  let whole = "";
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_LINE_BYTES) throw tooLarge();
    const text = decoder.decode(chunk, { stream: true });
    if (isStream) parser.feed(text);
    else whole += text;
    if (events.length > 0) size = 0;
    yield* events.splice(0);
  }
  if (whole) yield whole;
}
