import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { fetchBytes, fetchJson, isLoopback } from "../../src/net/http.js";
import { standIn } from "../signals/stand-in.js";

const LIMITS = { timeout: 10_000, maxBytes: 1000 };

describe("fetchJson", () => {
  it("posts a body as JSON, with the headers given", async () => {
    const { url } = await standIn(async (request) => [request.method, request.headers, await text(request)]);
    expect(await fetchJson(url, { ...LIMITS, body: { a: 1 }, headers: { "X-Key": "k" } })).toMatchObject([
      "POST",
      { "content-type": "application/json", "x-key": "k" },
      '{"a":1}',
    ]);
  });

  it("takes an answer of exactly the limit, and not a byte more", async () => {
    const { url } = await standIn(() => "x".repeat(998));
    expect(await fetchJson(url, LIMITS)).toHaveLength(998);
    await expect(fetchJson(url, { ...LIMITS, maxBytes: 999 })).rejects.toMatchObject({ reason: "too-large" });
  });

  it.each([
    ["a body that never ends", "too-large", (response) => response.write("x".repeat(2000))],
    [
      "a body that unpacks large",
      "too-large",
      (response) => response.setHeader("content-encoding", "gzip").end(gzipSync(" ".repeat(100_000))),
    ],
    ["a repeated member", "not-json", (response) => response.end('{"a":1,"a":2}')],
    ["an empty body", "not-json", (response) => response.writeHead(204).end()],
    ["a body cut short", "unreachable", (response) => response.write("[1", () => response.destroy())],
    ["a redirect", "bad-status", (response) => response.writeHead(302, { location: "/elsewhere" }).end()],
  ])("refuses %s as %s", async (_, reason, answer) => {
    const { url, asked } = await standIn((_, response) => void answer(response));
    await expect(fetchJson(url, LIMITS)).rejects.toMatchObject({ code: "fetchFailed", reason });
    expect(asked).toEqual(["/"]);
  });

  it("times out on a body that stalls", async () => {
    const { url } = await standIn((_, response) => void response.write("["));
    await expect(fetchJson(url, { ...LIMITS, timeout: 200 })).rejects.toMatchObject({ reason: "timed-out" });
  });
});

it("fetchBytes takes an empty answer", async () => {
  const { url } = await standIn((_, response) => void response.writeHead(204).end());
  expect(await fetchBytes(url, LIMITS)).toHaveLength(0);
});

it("isLoopback is not misled by a name that only looks local", () => {
  const local = ["localhost", "127.0.0.1", "127.8.9.10", "::1", "[::1]"];
  const others = ["localhost.example.com", "127.0.0.1.example.com", "0.0.0.0", "::", "128.0.0.1", ""];
  expect([...local, ...others].filter(isLoopback)).toEqual(local);
});
