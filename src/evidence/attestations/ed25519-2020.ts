import { contexts } from "@digitalbazaar/credentials-context";
import { Ed25519Signature2020 } from "@digitalbazaar/ed25519-signature-2020";
import { concatBytes } from "@noble/hashes/utils.js";
import rdf, { type Quad } from "rdf-canonize";
import type { DidKey } from "../../crypto/did.js";
import { fromMultibase, KeysUnavailable } from "../../crypto/keys.js";
import type { Verifier } from "../../crypto/proof.js";
import { sha256, sha256Hex } from "../../crypto/sha256.js";
import { listOf, NOT_AFTER, NOT_BEFORE, type OpenSecured, type Secured, Unaccepted } from "./claims.js";
import { requirePlainSpelling } from "./plain-spelling.js";

const PINNED = new Map([...contexts, [Ed25519Signature2020.CONTEXT_URL, Ed25519Signature2020.CONTEXT]]);

const RDF_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
const CREDENTIALS = "https://www.w3.org/2018/credentials#";

/** Many JSON documents expand to the RDF that is signed, so the claims are read from the RDF. */
export const openEd25519Signature2020: OpenSecured = async (secured, _now, verifier) => {
  const { document, proof, issuer } = secured;
  requirePlainSpelling(document, proof, PINNED);
  const key = await assertionKey(secured, verifier);
  const canonical = await canonicalise(secured);
  const message = concatBytes(sha256(canonical.proof), sha256(canonical.document));
  const signature = fromMultibase(proof.proofValue);
  // Our verifier, not the suite's, which accepts small-order keys.
  if (!signature || !(await verifier.verifySignature(key, message, signature)))
    throw new Unaccepted("the signature does not match the document");

  const statements = aboutTheCredential(rdf.NQuads.parse(canonical.document));
  const valuesOf = (iri: string): string[] => objectsOf(statements.filter(({ predicate }) => predicate.value === iri));
  const limits = (terms: string[]): string[] =>
    objectsOf(statements.filter(({ predicate }) => terms.includes(nameOf(predicate.value))));
  if (valuesOf(`${CREDENTIALS}issuer`).join(" ") !== issuer) throw new Unaccepted("what was signed has another issuer");
  return {
    types: valuesOf(RDF_TYPE).flatMap((iri) => [iri, nameOf(iri)]),
    subjects: valuesOf(`${CREDENTIALS}credentialSubject`),
    notBefore: [...limits(NOT_BEFORE), ...listOf(proof.created)],
    notAfter: [...limits(NOT_AFTER), ...listOf(proof.expires)],
    hasStatus: limits(["credentialStatus"]).length > 0,
    digest: sha256Hex(canonical.document),
  };
};

const objectsOf = (quads: Quad[]): string[] => quads.map(({ object }) => object.value);
const nameOf = (iri: string): string => iri.split(/[#/]/).at(-1) ?? "";

async function assertionKey({ proof, issuer }: Secured, { resolveKeys }: Verifier): Promise<DidKey> {
  const keys = await resolveKeys(issuer).catch((error: unknown) => {
    throw error instanceof KeysUnavailable ? new Unaccepted(error.message, "indeterminate") : error;
  });
  const key = keys.find(({ id, curve }) => id === proof.verificationMethod && curve === "Ed25519");
  if (proof.proofPurpose === "assertionMethod" && key?.purposes.includes("assertionMethod")) return key;
  throw new Unaccepted("its proof is not an assertion by one of the issuer's Ed25519 keys");
}

/** The suite works in safe mode: a term that no context defines is an error, never dropped. */
async function canonicalise({ document, proof }: Secured): Promise<{ document: string; proof: string }> {
  const suite = new Ed25519Signature2020({ canonizeOptions: { maxWorkFactor: 1 } });
  const documentLoader = async (
    documentUrl: string,
  ): Promise<{ documentUrl: string; document: object | undefined }> => ({
    documentUrl,
    document: PINNED.get(documentUrl),
  });
  if (!listOf(document["@context"]).includes(Ed25519Signature2020.CONTEXT_URL))
    throw new Unaccepted(`its @context lacks ${Ed25519Signature2020.CONTEXT_URL}`);
  try {
    return {
      document: await suite.canonize(document, { documentLoader }),
      proof: await suite.canonizeProof(proof, { document, documentLoader }),
    };
  } catch (error) {
    const { message, details } = error as Error & { details?: { event?: { message?: string } } };
    throw new Unaccepted(`it has no complete canonical form (${details?.event?.message ?? message})`);
  }
}

/** RDF has no outermost node. A credential that something else refers to may only have been quoted. */
function aboutTheCredential(dataset: Quad[]): Quad[] {
  const quads = dataset.filter(({ graph }) => graph.termType === "DefaultGraph");
  const [credential, another] = quads
    .filter(
      ({ predicate, object }) => predicate.value === RDF_TYPE && object.value === `${CREDENTIALS}VerifiableCredential`,
    )
    .map(({ subject }) => subject);
  const isCredential = ({ termType, value }: Quad["subject"]): boolean =>
    termType === credential?.termType && value === credential.value;
  if (!credential || another || quads.some(({ object }) => isCredential(object)))
    throw new Unaccepted("what was signed is not one credential that stands alone");
  return quads.filter(({ subject }) => isCredential(subject));
}
