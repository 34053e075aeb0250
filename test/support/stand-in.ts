import { once } from "node:events";
import { createServer } from "node:http";
import { afterFile } from "./cleanup.js";

/** A loopback JSON server. `answer(body, request)` gives the reply, or nothing for a 500, and may be replaced. */
export async function standIn(answer) {
  const self = { answer, received: [], url: "" };
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const body = text ? JSON.parse(text) : undefined;
    const reply = await self.answer(body, request);
    if (reply) self.received.push(body);
    response.writeHead(reply ? 200 : 500, { "content-type": "application/json" }).end(JSON.stringify(reply ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterFile(() => server.close().closeAllConnections());
  self.url = `http://127.0.0.1:${server.address().port}`;
  return self;
}
