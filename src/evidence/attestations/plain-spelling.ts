import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { listOf, Unaccepted } from "./claims.js";

// Ed25519Signature2020 signs the RDF that a document expands to. JSON-LD lets a holder add text that expands to nothing,
// and rename terms with a context, so a supervisor could be shown words that the issuer never signed.

const MAX_VALUES = 128;
const MAX_CONTEXTS = 8;

const TERM = /^[A-Za-z_][\w-]*$/;
const NAMESPACE = /^(https?|urn):\S*[#/]$/;

const PROOF_MEMBERS = new Set([
  ...["type", "verificationMethod", "proofPurpose", "proofValue"],
  ...["id", "created", "expires", "domain", "challenge", "nonce"],
]);

const uncovered = (what: string): Error => new Unaccepted(`its signature does not cover ${what}`);

/** Refuses JSON that says more than its RDF does, or that would be costly to expand. */
export function requirePlainSpelling(
  document: JsonObject,
  proof: JsonObject,
  pinned: ReadonlyMap<string, object>,
): void {
  const { "@context": contexts, ...body } = document;
  if (countValues(document) > MAX_VALUES) throw new Unaccepted(`it holds over ${MAX_VALUES} values`);
  if (listOf(contexts).length > MAX_CONTEXTS) throw new Unaccepted(`it has over ${MAX_CONTEXTS} contexts`);
  for (const context of listOf(contexts)) {
    if (isJsonObject(context)) requireNamesKept(context);
    else if (!pinned.has(context as string))
      throw new Unaccepted(`this gate does not hold the context ${JSON.stringify(context)}`);
  }
  requirePlain(body);
  for (const [name, value] of Object.entries(proof)) {
    if (!PROOF_MEMBERS.has(name) || typeof value !== "string") throw uncovered(`the proof's ${name}`);
  }
}

function countValues(value: unknown): number {
  const members = typeof value === "object" && value !== null ? Object.values(value) : [];
  return members.reduce<number>((count, member) => count + countValues(member), 1);
}

/** An inline context may only put terms in a namespace, so that each term's own name is in what was signed. */
function requireNamesKept(context: JsonObject): void {
  for (const [term, meaning] of Object.entries(context)) {
    if ((term === "@version" && meaning === 1.1) || (term === "@protected" && typeof meaning === "boolean")) continue;
    const name = term === "@vocab" ? "" : term;
    const kept =
      (term === "@vocab" || TERM.test(term)) &&
      typeof meaning === "string" &&
      meaning.endsWith(name) &&
      NAMESPACE.test(meaning.slice(0, meaning.length - name.length));
    if (!kept) throw uncovered(`what its inline context makes of ${term}`);
  }
}

function requirePlain(value: unknown): void {
  if (value === null || (Array.isArray(value) && value.length === 0)) throw uncovered("a null or an empty list");
  if (typeof value === "string" && value.startsWith("_:")) throw uncovered("a blank node's label");
  if (typeof value !== "object") return;
  for (const [name, member] of Object.entries(value)) {
    // The expansion drops __proto__ without a word.
    if (!Array.isArray(value) && (!TERM.test(name) || name === "__proto__")) throw uncovered(`the spelling of ${name}`);
    requirePlain(member);
  }
}
