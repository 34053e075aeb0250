import { count, json, listOf, object, plain, ref, type Schema, text } from "./shapes.js";

const retryAfter = { "Retry-After": { description: "Seconds to wait.", schema: count } };
const refusal = json("A refusal. 429 and 503 carry Retry-After.", object({ code: text, message: text }));
const bearer = { security: [{ bearer: [] }] };

const query = (name: string, schema: Schema, required = false): Schema => ({ name, in: "query", required, schema });

function get(operationId: string, summary: string, ok: Schema, more: Schema = {}): Schema {
  return { get: { operationId, summary, responses: { 200: ok, default: refusal }, ...more } };
}

function post(operationId: string, summary: string, body: Schema, ok: Schema, more: Schema = {}): Schema {
  const requestBody = { required: true, ...json(summary, body) };
  return { post: { operationId, summary, requestBody, responses: { 200: ok, default: refusal }, ...more } };
}

const TRUST_TASKS = {
  "/trust-tasks": post(
    "sendTask",
    "Send a signed Trust Task",
    ref("TaskRequest"),
    {},
    {
      responses: {
        200: json("The task's reply, signed by the gate.", ref("TaskReply")),
        204: { description: "The counter-signed credential is recorded, or a session/open was repeated." },
        429: { ...json("Over a rate limit: a retryable `unavailable`.", ref("TaskError")), headers: retryAfter },
        503: { ...json("The gate is busy, or could not find out.", ref("TaskError")), headers: retryAfter },
        default: json("A refusal. Its `code` says why.", ref("TaskError")),
      },
    },
  ),
};

const PUBLISHED = {
  "/.well-known/admission-gate": get(
    "about",
    "The gate's DID and current policies",
    json(
      "The gate.",
      object(
        {
          did: text,
          keyHistory: listOf(object()),
          policies: listOf(object({ id: text, version: text, title: text, ref: text })),
        },
        ["did", "policies"],
      ),
    ),
  ),
  "/.well-known/jwks.json": get(
    "grantKeys",
    "The keys that verify grants",
    json("A JWK Set.", object({ keys: listOf(object()) })),
  ),
  "/policies/{id}/{version}": get(
    "policy",
    "A policy's published terms",
    json(
      "Never its questions, rules or salt.",
      object({
        ...{ id: text, version: text, title: text, text, threshold: { type: "number" } },
        ...{ draw: object(), tiers: listOf(object()), actions: object(), examCommitment: text },
      }),
    ),
  ),
  "/status/{list}": get(
    "statusList",
    "A signed status list",
    json("A BitstringStatusListCredential.", object({ credentialSubject: object(), proof: ref("Proof") })),
  ),
  "/status/{list}/suspension": get(
    "suspensionList",
    "A signed list of suspensions, for credentials under a policy with suspensionList",
    json("A BitstringStatusListCredential.", object({ credentialSubject: object(), proof: ref("Proof") })),
  ),
  "/evidence/{credentialId}": get(
    "evidence",
    "A credential's evidence bundle",
    json("For `admission-gate verify`.", object({ credential: object() })),
    {
      description: "Under `statusAccess: relyingParties` the caller must be authenticated.",
      security: [{}, { bearer: [] }],
    },
  ),
  "/ledger/checkpoint": get("checkpoint", "The ledger's signed head", plain("A C2SP checkpoint.")),
  "/ledger/entries/{digest}": get(
    "entry",
    "An entry and its inclusion proof",
    json(
      "The hashes are in base64.",
      object({ entry: object(), index: count, inclusion: listOf(text), checkpoint: text }),
    ),
  ),
  "/ledger/consistency": get(
    "consistency",
    "Proof that one ledger size extends another",
    json("The hashes are in base64.", object({ proof: listOf(text) })),
    { parameters: [query("from", count, true), query("to", count, true)] },
  ),
};

const entity = object({ type: text, id: text });
const evaluation = {
  subject: entity,
  action: object({ name: text, properties: object() }, ["name"]),
  resource: entity,
  context: object(),
};
const semantic = { enum: ["execute_all", "deny_on_first_deny", "permit_on_first_permit"] };
const batch = { evaluations: listOf(object(evaluation, [])), options: object({ evaluations_semantic: semantic }, []) };
const decision = object({ decision: { type: "boolean", description: "True for ALLOW alone." }, context: object() });

const AUTHZEN = {
  "/.well-known/authzen-configuration": get(
    "authzenConfiguration",
    "AuthZEN metadata",
    json("Where to ask.", object({ policy_decision_point: text, access_evaluation_endpoint: text })),
  ),
  "/access/v1/evaluation": post(
    "evaluate",
    "Decide an action, by AuthZEN 1.0",
    object(evaluation, ["subject", "action", "resource"]),
    json("A denial too. `context` holds the outcome.", decision),
    bearer,
  ),
  "/access/v1/evaluations": post(
    "evaluateMany",
    "Decide several actions, in order",
    object({ ...evaluation, ...batch }, []),
    json("With no `evaluations`, one decision.", { anyOf: [object({ evaluations: listOf(decision) }), decision] }),
    bearer,
  ),
  "/access/v1/report": post(
    "report",
    "Say how an allowed action ended",
    ref("ReportRequest/properties/payload"),
    json("The report's entry.", ref("ReportReply/properties/payload")),
    bearer,
  ),
};

const readiness = object(
  {
    ready: { type: "boolean" },
    reason: { enum: ["draining", "databaseUnreachable", "ledgerFault", "writerStuck", "keyRetired"] },
  },
  ["ready"],
);

const OPERATIONS = {
  "/healthz": get("health", "Whether the process answers", json("It does.", object({ status: text }))),
  "/readyz": get(
    "readiness",
    "Whether to send it requests",
    {},
    { responses: { 200: json("Ready.", readiness), 503: json("Not ready.", readiness) } },
  ),
  "/metrics": get("metrics", "Prometheus metrics", plain("The text exposition format.")),
  "/openapi.json": get("openApi", "This document", json("OpenAPI 3.1.", object())),
  "/console/": get("console", "The supervisor's console", {
    description: "A page.",
    content: { "text/html": { schema: text } },
  }),
};

function withPathParameters([path, item]: [string, Schema]): [string, Schema] {
  const parameters = [...path.matchAll(/{(\w+)}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: text,
  }));
  return [path, parameters.length > 0 ? { parameters, ...item } : item];
}

/** The routes that other programs may rely on. Those under /supervisor serve the console and the command. */
export const PATHS: Record<string, Schema> = Object.fromEntries(
  Object.entries({ ...TRUST_TASKS, ...PUBLISHED, ...AUTHZEN, ...OPERATIONS }).map(withPathParameters),
);
