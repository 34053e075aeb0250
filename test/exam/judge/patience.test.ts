import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished, vi } from "vitest";
import { contentOf } from "../../../src/exam/judge/completion.js";
import { createEndpoint } from "../../../src/exam/judge/endpoint.js";

// In a file of its own, since the HTTP client must first start its timers on the false clock.
it("waits more than five minutes for a reply, if the timeout allows", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const ask = createEndpoint(
    { url: `http://127.0.0.1:${server.address().port}/v1`, timeout: 600_000 },
    undefined,
    contentOf,
  );

  const reply = ask({ model: "slow", messages: [] }, new AbortController().signal);
  const [, response] = await once(server, "request");
  await vi.advanceTimersByTimeAsync(400_000);
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ choices: [{ message: { content: "At last." } }] }));
  expect(await reply).toBe("At last.");
});
