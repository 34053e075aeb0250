import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A loopback server for one test. What `answer` returns is sent as JSON; if nothing, the response is its own affair. */
export async function standIn(answer) {
  const server = createServer(async (request, response) => {
    stand.asked.push(request.url);
    const body = await stand.answer(request, response);
    if (body !== undefined) response.end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  const stand = { url: `http://127.0.0.1:${server.address().port}`, asked: [], answer, close };
  onTestFinished(close);
  return stand;
}
