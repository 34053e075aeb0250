import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { CONNECTION_LIMITS, Listener } from "../../src/server/listener.js";

async function listen(limits, serve = (request, response) => request.resume().on("end", () => response.end("done"))) {
  const listener = new Listener(serve, { ...CONNECTION_LIMITS, ...limits });
  const port = Number(new URL(await listener.listen("127.0.0.1", 0)).port);
  onTestFinished(() => listener.drain());
  /** Sends the text, and resolves to all that came back once the server has closed the connection. */
  const send = async (text) => {
    const socket = connect(port, "127.0.0.1");
    socket.write(text);
    return (await socket.toArray().catch(() => [])).join("");
  };
  return { listener, port, send };
}

const GET = "GET / HTTP/1.1\r\nHost: gate\r\n\r\n";

test("a client that is slow to begin, to finish its headers or to finish its body is dropped", async () => {
  const { send } = await listen({ headersTimeout: 100, requestTimeout: 200 });
  const slow = ["", "GET / HTTP/1.1\r\n", "POST / HTTP/1.1\r\nHost: gate\r\nContent-Length: 9\r\n\r\n{"];
  for (const reply of await Promise.all(slow.map(send))) expect(reply).toMatch(/^HTTP\/1.1 408/);
});

test("an idle connection, and one on which nothing moves, are closed", async () => {
  expect(await (await listen({ keepAliveTimeout: 50 })).send(GET)).toMatch(/done$/);
  expect(await (await listen({ timeout: 50 }, (_, response) => response.write("part"))).send(GET)).toContain("part");
});

test("a connection past the limit is closed at once", async () => {
  const { port, send } = await listen({ maxConnections: 1 });
  const first = connect(port, "127.0.0.1");
  first.write(GET);
  await once(first, "data");
  expect(await send(GET)).toBe("");
  first.destroy();
});

test("draining finishes a request in flight, and closes connections that were kept alive or never used", async () => {
  const held = [];
  const { listener, send } = await listen({}, ({ url }, response) =>
    url === "/" ? response.end("done") : held.push(response),
  );
  const replies = Promise.all([send(GET), send(""), send(GET.replace("/", "/slow"))]);
  await vi.waitFor(() => expect(held).toHaveLength(1));
  const drained = listener.drain();
  setTimeout(() => held[0].end("late"), 100);
  expect(await drained).toBe(0);
  expect(await replies).toEqual([
    expect.stringMatching(/done$/),
    "",
    expect.stringMatching(/Connection: close.*late$/s),
  ]);
});

test("draining gives up on a request that never ends", async () => {
  const serve = vi.fn();
  const { listener, send } = await listen({ drainTimeout: 50 }, serve);
  const reply = send(GET);
  await vi.waitFor(() => expect(serve).toHaveBeenCalled());
  expect([await listener.drain(), await reply]).toEqual([1, ""]);
});
