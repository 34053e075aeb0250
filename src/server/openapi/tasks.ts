import { TASKS, type TaskSpec } from "../../protocol/catalogue.js";
import { ERROR_TYPE } from "../../protocol/errors.js";
import { readSchema } from "../../protocol/schemas.js";
import { object, ref, type Schema, text } from "./shapes.js";

const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

/** Tools that read OpenAPI seldom follow `$id` and `$anchor`, so every reference is made a plain pointer. */
function withPointers(schema: Schema): Schema {
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (typeof value !== "string") return value;
    if (key === "$ref") return ref(value.slice(value.lastIndexOf("/") + 1)).$ref;
    return key.startsWith("$") ? undefined : value;
  });
}

function documentOf(type: string, payload: Schema, required: string[]): Schema {
  const envelope = {
    ...{ id: text, type: { type: "string", const: type }, issuer: text, recipient: text },
    ...{ issuedAt: ref("Timestamp"), expiresAt: ref("Timestamp"), threadId: text, parentThreadId: text },
  };
  return object({ ...envelope, payload, proof: ref("Proof") }, ["id", "type", "payload", ...required]);
}

/** A task's request and, if it has one, its reply. */
function documentsOf(name: string, { type, schema, consequential, proof }: TaskSpec): [string, Schema][] {
  const [path = "", isResponse] = schema.split("#");
  const { $defs, ...request } = withPointers(readSchema(path));
  const { Response } = $defs as { Response: Schema };
  const required = [
    "issuer",
    "recipient",
    ...(consequential ? ["issuedAt"] : []),
    ...(proof === "required" ? ["proof"] : []),
  ];
  const sent: [string, Schema] = [
    `${capitalised(name)}Request`,
    documentOf(type, isResponse ? Response : request, required),
  ];
  if (isResponse) return [sent];
  const reply = documentOf(`${type}#response`, Response, ["issuer", "recipient", "issuedAt", "threadId", "proof"]);
  return [sent, [`${capitalised(name)}Reply`, reply]];
}

/** The schemas of every Trust Task document, from the catalogue and specs/. */
export function taskSchemas(): Record<string, Schema> {
  const documents = Object.entries(TASKS).flatMap(([name, task]) => documentsOf(name, task));
  const anyOfKind = (kind: string): Schema => ({
    oneOf: documents.filter(([name]) => name.endsWith(kind)).map(([name]) => ref(name)),
  });
  const error = {
    code: text,
    message: text,
    retryable: { type: "boolean" },
    retryAfter: ref("Timestamp"),
    details: object(),
  };
  return {
    ...(withPointers(readSchema("definitions.schema.json")).$defs as Record<string, Schema>),
    ...Object.fromEntries(documents),
    TaskRequest: anyOfKind("Request"),
    TaskReply: anyOfKind("Reply"),
    TaskError: documentOf(ERROR_TYPE, object(error, ["code", "message", "retryable"]), ["issuer", "issuedAt"]),
    Proof: {
      description: "A W3C Data Integrity proof: eddsa-jcs-2022, or ecdsa-jcs-2019 on P-256.",
      ...object({ type: text, cryptosuite: text, verificationMethod: text, proofPurpose: text, proofValue: text }),
    },
  };
}
