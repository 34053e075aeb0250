import { contexts } from "@digitalbazaar/credentials-context";
import { DataIntegrityProof } from "@digitalbazaar/data-integrity";
import * as Multikey from "@digitalbazaar/ed25519-multikey";
import { Ed25519Signature2020 } from "@digitalbazaar/ed25519-signature-2020";
import { createSignCryptosuite, createVerifyCryptosuite } from "@digitalbazaar/eddsa-jcs-2022-cryptosuite";
import jsigs from "jsonld-signatures";

// Digital Bazaar's libraries, set up as their user would.

export const V1 = "https://www.w3.org/2018/credentials/v1";
export const V2 = "https://www.w3.org/ns/credentials/v2";
export const UNDEFINED_TERMS = "https://www.w3.org/ns/credentials/undefined-terms/v2";
export const SUITE_2020 = Ed25519Signature2020.CONTEXT_URL;

async function resolve(url) {
  if (url === SUITE_2020) return Ed25519Signature2020.CONTEXT;
  if (url.startsWith("http://127.0.0.1:")) return (await fetch(url)).json();
  if (!url.startsWith("did:key:")) return contexts.get(url);
  const [did, fragment] = url.split("#");
  const publicKeyMultibase = did.slice("did:key:".length);
  const id = `${did}#${publicKeyMultibase}`;
  if (!fragment)
    return { "@context": ["https://www.w3.org/ns/did/v1"], id: did, assertionMethod: [id], authentication: [id] };
  return (await Multikey.from({ id, controller: did, publicKeyMultibase })).export({
    publicKey: true,
    includeContext: true,
  });
}

export const documentLoader = async (url) => ({ documentUrl: url, document: await resolve(url) });
export const jcsSuite = () => new DataIntegrityProof({ cryptosuite: createVerifyCryptosuite() });
export const assertion = () => new jsigs.purposes.AssertionProofPurpose();

const theirSigner = ({ keyId, sign }) => ({ id: keyId, algorithm: "Ed25519", sign: async ({ data }) => sign(data) });

const signWith = (document, suite) =>
  jsigs.sign(structuredClone(document), { suite, purpose: assertion(), documentLoader });

export const signJcs = (document, signer) =>
  signWith(document, new DataIntegrityProof({ signer: theirSigner(signer), cryptosuite: createSignCryptosuite() }));

export const sign2020 = (document, signer, proof) =>
  signWith(document, new Ed25519Signature2020({ signer: theirSigner(signer), proof }));

/** Whether the suite alone finds nothing wrong. */
export async function suiteAccepts(credential) {
  const options = { suite: new Ed25519Signature2020(), purpose: assertion(), documentLoader };
  return (await jsigs.verify(structuredClone(credential), options)).verified;
}
