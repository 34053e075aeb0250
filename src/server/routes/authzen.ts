import { Router } from "express";
import { isJsonObject, JsonError, type JsonObject, parseJson } from "../../crypto/json.js";
import { type Endpoint, MAX_BODY_BYTES, readBody, sendJson } from "../exchange.js";
import { badRequest, HttpError } from "../http.js";
import { withinLimits } from "../limits/items.js";
import { admitRequest } from "../limits/middleware.js";
import type { OpenGate } from "../open-gate.js";
import { type Caller, callerOf } from "./authzen/caller.js";
import { evaluate, evaluateBatch } from "./authzen/evaluate.js";
import { recordReport } from "./authzen/report.js";
import { batchIn, questionIn } from "./authzen/requests.js";

const EVALUATION = "/access/v1/evaluation";
const EVALUATIONS = "/access/v1/evaluations";

/** OpenID AuthZEN 1.0, and one endpoint of our own, since AuthZEN has no way to say what then happened. */
export function authzenEndpoints(gate: OpenGate): [path: string, Endpoint][] {
  const endpoint =
    (answer: (caller: Caller, body: JsonObject) => Promise<object>): Endpoint =>
    async (request, response) => {
      const did = await admitRequest(gate, request, response);
      const requestId = request.headers["x-request-id"];
      if (requestId) response.setHeader("x-request-id", requestId);
      if (!did) response.setHeader("www-authenticate", "Bearer");
      sendJson(response, 200, await answer(callerOf(gate, did), objectIn(await readBody(request, response))));
    };

  const single = (caller: Caller, body: JsonObject): Promise<object> => {
    const question = questionIn(caller, body);
    return withinLimits(gate, caller.did, [question], () => evaluate(gate, caller, question));
  };
  const several = async (caller: Caller, body: JsonObject): Promise<object> => {
    const batch = batchIn(caller, body);
    if (batch.questions.length === 0) return single(caller, body);
    return {
      evaluations: await withinLimits(gate, caller.did, batch.questions, () => evaluateBatch(gate, caller, batch)),
    };
  };
  const report = (caller: Caller, body: JsonObject): Promise<object> =>
    withinLimits(gate, caller.did, [body], () => recordReport(gate, caller, body));

  return [
    [EVALUATION, endpoint(single)],
    [EVALUATIONS, endpoint(several)],
    ["/access/v1/report", endpoint(report)],
  ];
}

export function authzenDiscovery(gate: OpenGate): Router {
  return Router().get("/.well-known/authzen-configuration", (_request, response) => {
    response.json({
      policy_decision_point: gate.url,
      access_evaluation_endpoint: gate.url + EVALUATION,
      access_evaluations_endpoint: gate.url + EVALUATIONS,
    });
  });
}

function objectIn(body: Uint8Array | number): JsonObject {
  if (body === 413) throw new HttpError(413, "bodyTooLarge", `The body is over ${MAX_BODY_BYTES} bytes.`);
  try {
    const value = typeof body === "number" ? undefined : parseJson(body);
    if (isJsonObject(value)) return value;
  } catch (error) {
    throw error instanceof JsonError ? badRequest(`The body cannot be read: ${error.message}.`) : error;
  }
  throw badRequest("Send one JSON object, uncompressed, as application/json.");
}
