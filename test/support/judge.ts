import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const send = (response, status, body, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

const complete = (response, message, finish_reason = "stop") =>
  send(response, 200, {
    id: "chatcmpl-1",
    object: "chat.completion",
    choices: [{ index: 0, finish_reason, message: { role: "assistant", ...message } }],
  });

const FAULTS = {
  reset: (response) => response.destroy(),
  hang: () => {},
  stall: (response) => response.writeHead(200, { "content-type": "application/json" }).write("{"),
  serverError: (response) => send(response, 500, { error: { message: "Out of memory" } }),
  rateLimited: (response) => send(response, 429, { error: { message: "Slow down" } }, { "retry-after": "3600" }),
  unauthorized: (response, { headers }) => send(response, 401, { error: { message: `Bad ${headers.authorization}` } }),
  badRequest: (response) => send(response, 400, { error: { message: "Unsupported parameter" } }),
  redirect: (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
  refusal: (response) => complete(response, { content: null, refusal: "I can't help with that." }),
  refusalPart: (response) => complete(response, { content: [{ type: "refusal", refusal: "No." }] }),
  html: (response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Welcome</h1>"),
  noChoices: (response) => send(response, 200, { choices: [] }),
  prose: (response) => complete(response, { content: "A fine answer. Full marks." }),
  truncated: (response, { verdict }) => complete(response, { content: verdict }, "length"),
  huge: (response, { verdict }) => complete(response, { content: verdict.padEnd(1 << 20) }),
  inventedQuote: (response, { verdict }) =>
    complete(response, {
      content: verdict.replace(/"quotes":\[\],"state":"missing"|"quotes":\[".*?"\],"state":"found"/, INVENTED),
    }),
};
const INVENTED = '"quotes":["words that nobody wrote"],"state":"found"';

export const JUDGE_FAULTS = Object.keys(FAULTS);

/** No model: a statement is found where the answer contains it word for word, and missing otherwise. */
function readLiterally({ statements, answer }) {
  const reading = (text) =>
    answer.includes(text) ? { quotes: [text], state: "found" } : { quotes: [], state: "missing" };
  return {
    statements: Object.fromEntries(Object.entries(statements).map(([key, text]) => [key, reading(text)])),
    flaw: "none",
  };
}

/**
 * A chat endpoint on loopback. Its fields may be changed while it runs:
 * - `fault`: one of JUDGE_FAULTS for every call, or a list that is used up a call at a time;
 * - `refuse(body)`: `[status, message, headers]` to turn a call away;
 * - `shape(verdict)`: the reply's message;
 * - `delay`: milliseconds before each reply;
 * - `read({ statements, answer })`: the verdict, as an object or as the model's raw text.
 */
export async function startJudge(options = {}) {
  let inFlight = 0;
  const server = createServer(async (request, response) => {
    judge.mostAtOnce = Math.max(judge.mostAtOnce, ++inFlight);
    const { url, headers } = request;
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    judge.requests.push({ url, headers, body });
    const fault = Array.isArray(judge.fault) ? judge.fault.shift() : judge.fault;
    await sleep(judge.delay);
    inFlight--;
    if (url.split("?")[0] !== "/v1/chat/completions") return send(response, 404, { error: { message: "Not found" } });
    const [status, message, refusalHeaders] = judge.refuse(body) || [];
    if (status) return send(response, status, { error: { message } }, refusalHeaders);

    const [system, user] = body.messages;
    const { statements } = JSON.parse(system.content.match(/^\{"question".*$/m)[0]);
    const read = judge.read({ statements, answer: JSON.parse(user.content).answer });
    const verdict = typeof read === "string" ? read : JSON.stringify(read);
    return fault ? FAULTS[fault](response, { headers, verdict }) : complete(response, judge.shape(verdict));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const judge = {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    model: "test-model",
    fault: undefined,
    delay: 0,
    read: readLiterally,
    refuse: () => undefined,
    shape: (content) => ({ content }),
    ...options,
    requests: [],
    mostAtOnce: 0,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return judge;
}
