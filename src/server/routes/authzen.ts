import express, { type Request, type RequestHandler, type Response, Router } from "express";
import { isJsonObject, JsonError, type JsonObject, parseJson } from "../../crypto/json.js";
import { badRequest, HttpError } from "../http.js";
import { withinLimits } from "../limits/items.js";
import type { OpenGate } from "../open-gate.js";
import { type Caller, callerOf } from "./authzen/caller.js";
import { evaluate, evaluateBatch } from "./authzen/evaluate.js";
import { recordReport } from "./authzen/report.js";
import { batchIn, questionIn } from "./authzen/requests.js";
import { MAX_BODY_BYTES } from "./trust-tasks.js";

const EVALUATION = "/access/v1/evaluation";
const EVALUATIONS = "/access/v1/evaluations";

/** OpenID AuthZEN 1.0, and one endpoint of our own, since AuthZEN has no way to say what then happened. */
export function authzenRoutes(gate: OpenGate): Router {
  const endpoint =
    (answer: (caller: Caller, body: JsonObject) => Promise<object>): RequestHandler =>
    async (request, response) => {
      const requestId = request.get("x-request-id");
      if (requestId) response.set("x-request-id", requestId);
      const caller = await callerOf(gate, request.headers.authorization).catch((error) => {
        if (error.status === 401) response.set("www-authenticate", "Bearer");
        throw error;
      });
      response.json(await answer(caller, await bodyOf(request, response)));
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

  return Router()
    .get("/.well-known/authzen-configuration", (_request, response) => {
      response.json({
        policy_decision_point: gate.url,
        access_evaluation_endpoint: gate.url + EVALUATION,
        access_evaluations_endpoint: gate.url + EVALUATIONS,
      });
    })
    .post(EVALUATION, endpoint(single))
    .post(EVALUATIONS, endpoint(several))
    .post("/access/v1/report", endpoint(report));
}

const rawBody = express.raw({ type: "application/json", limit: MAX_BODY_BYTES, inflate: false });

async function bodyOf(request: Request, response: Response): Promise<JsonObject> {
  const failure = await new Promise<{ status?: number } | undefined>((resolve) => rawBody(request, response, resolve));
  if (failure?.status === 413) throw new HttpError(413, "bodyTooLarge", `The body is over ${MAX_BODY_BYTES} bytes.`);
  try {
    const body = failure || !request.body ? undefined : parseJson(request.body);
    if (isJsonObject(body)) return body;
  } catch (error) {
    throw error instanceof JsonError ? badRequest(`The body cannot be read: ${error.message}.`) : error;
  }
  throw badRequest("Send one JSON object, uncompressed, as application/json.");
}
