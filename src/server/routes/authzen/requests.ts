import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../../crypto/json.js";
import { TASKS } from "../../../protocol/catalogue.js";
import type { DecideRequest } from "../../../protocol/payloads.js";
import { payloadCheck } from "../../../protocol/schemas.js";
import { MAX_BODY_BYTES } from "../../exchange.js";
import { badRequest } from "../../http.js";
import type { Caller } from "./caller.js";

const MAX_EVALUATIONS = 50;

/** Checked in place: a copy would lose a member named `__proto__`, and the action judged must be the one sent. */
const object = z.custom<JsonObject>(isJsonObject, "must be an object");
const text = z.string("must be a string");
const entity = z.object({ type: text, id: text }, "must be an object");

const evaluationSchema = z.object({
  subject: entity,
  action: z.object({ name: text, properties: object.nullish() }, "must be an object"),
  resource: entity.extend({ properties: object.nullish() }),
  context: z
    .object({ policy: text, approval: text, delegation: text, taskId: text }, "must be an object")
    .partial()
    .nullish(),
});

/** The decision after which a batch stops. */
const STOP_AT = { execute_all: undefined, deny_on_first_deny: false, permit_on_first_permit: true } as const;

const batchSchema = z.object({
  evaluations: z.array(object).max(MAX_EVALUATIONS, `may hold at most ${MAX_EVALUATIONS} items`).nullish(),
  options: z
    .object({ evaluations_semantic: z.enum(Object.keys(STOP_AT) as (keyof typeof STOP_AT)[]).optional() })
    .nullish(),
});

const checkQuestion = payloadCheck(TASKS.decide.schema);

/** An AuthZEN evaluation, as the question that `action/decide` would carry. */
export function questionIn(caller: Caller, body: JsonObject, path: (string | number)[] = []): DecideRequest {
  const { subject, action, resource, context } = read(evaluationSchema, body, path);
  const question = {
    // A gateway keeps no decision ids, so the gate finds the approval itself.
    approval: "any",
    ...context,
    action: {
      agent: caller.agentNamed(subject.id),
      operation: action.name,
      target: resource.id,
      params: action.properties ?? undefined,
      // Rules read this object as it is, and must not meet a member that is there with no value.
      resource: { type: resource.type, ...(resource.properties && { properties: resource.properties }) },
    },
  };
  checkQuestion(question);
  return question;
}

export interface AuthzenBatch {
  /** An item that cannot be read is its error, and is answered with false. */
  questions: (DecideRequest | Error)[];
  stopAt: boolean | undefined;
}

export function batchIn(caller: Caller, body: JsonObject): AuthzenBatch {
  const { evaluations, options } = read(batchSchema, body, []);
  const questions = (evaluations ?? []).map((item, i) => {
    try {
      return questionIn(caller, withDefaults(item, body), ["evaluations", i]);
    } catch (error) {
      return error as Error;
    }
  });
  // Each item is recorded with its defaults filled in, so a small body could stand for a very large one.
  if (Buffer.byteLength(JSON.stringify(questions)) > MAX_BODY_BYTES) {
    throw badRequest(`With their defaults filled in, the evaluations are over ${MAX_BODY_BYTES} bytes.`);
  }
  return { questions, stopAt: STOP_AT[options?.evaluations_semantic ?? "execute_all"] };
}

/** An item's entity replaces the default whole, but may leave out its `type`, as the conformance suite does. Never its `id`. */
function withDefaults(item: JsonObject, defaults: JsonObject): JsonObject {
  const filled = { ...defaults, ...item };
  for (const name of ["subject", "resource"]) {
    const [own, common] = [item[name], defaults[name]];
    if (isJsonObject(own) && isJsonObject(common)) filled[name] = { type: common.type, ...own };
  }
  return filled;
}

function read<Shape>(schema: z.ZodType<Shape>, value: JsonObject, at: (string | number)[]): Shape {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [problem] = result.error.issues.map(({ path, message }) => `${[...at, ...path].join(".")}: ${message}.`);
  throw badRequest(problem as string);
}
