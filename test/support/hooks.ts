import { expect } from "vitest";
import { serveApp } from "./enforcement.js";

/** A webhook's receiver. It keeps every request, and answers with `status` and `page`, which a test may change. */
export async function receiver() {
  const self = { status: 200, page: "ok", requests: [] };
  self.url = await serveApp(() => async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const { status } = self;
    self.requests.push({ text, status, headers: request.headers, body: JSON.parse(text) });
    response.writeHead(status).end(self.page);
  });
  self.bodies = () => self.requests.map(({ body }) => body);
  self.events = () => self.bodies().map(({ event }) => event);
  return self;
}

export const owedBy = (gate) => gate.db.selectFrom("outbox").selectAll().where("due_at", "is not", null).execute();

/** Tries every message that is owed, once, whatever its pause. */
export async function tryOwed(gate) {
  for (const subject of new Set((await owedBy(gate)).map((row) => row.subject)))
    await gate.inner.relay.deliver(subject);
}

export async function deliverAll(gate) {
  await tryOwed(gate);
  expect(await owedBy(gate)).toEqual([]);
}
