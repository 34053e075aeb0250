import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { createLog, MAX_ALIKE_PER_MINUTE, MAX_UNREAD_BYTES } from "../../src/server/log.js";

function collecting(options) {
  const lines = [];
  const write = (line, _, done) => done(void lines.push(JSON.parse(line)));
  return { lines, stream: Object.assign(new Writable({ write }), options) };
}

test("a flood of one refusal is cut short and counted, and hides no other", () => {
  const { lines, stream } = collecting();
  let now = 0;
  const log = createLog(stream, "info", () => now);
  for (let i = 0; i < MAX_ALIKE_PER_MINUTE + 7; i++) log.info({ code: "malformedRequest" }, "refused");
  log.info({ code: "permissionDenied" }, "refused");
  now += 60_000;
  log.info({ code: "malformedRequest" }, "refused");
  expect(lines.slice(MAX_ALIKE_PER_MINUTE)).toMatchObject([
    { level: "info", code: "permissionDenied" },
    { code: "malformedRequest", skipped: 7 },
  ]);
});

test("a log that nobody reads holds a bounded amount", () => {
  const stream = new Writable({ write() {} });
  let now = 0;
  const log = createLog(stream, "info", () => (now += 60_000));
  for (let i = 0; i < 3000; i++) log.info({ why: "x".repeat(1000) }, "refused");
  expect(stream.writableLength).toBeLessThan(MAX_UNREAD_BYTES + 2000);
});

test("a terminal is sent nothing that it would obey", () => {
  const { lines, stream } = collecting({ isTTY: true });
  createLog(stream, "info").info({ why: "\u009b2J\u202e" }, "refused");
  expect(lines[0].why).toBe("<U+009B>2J<U+202E>");
});
