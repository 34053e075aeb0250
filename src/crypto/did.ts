import { concatBytes } from "@noble/hashes/utils.js";
import { base58, base64urlnopad } from "@scure/base";
import { type DIDDocument, Resolver, type ResolverRegistry, type VerificationMethod } from "did-resolver";
import { getResolver as didKey } from "key-did-resolver";
import { LRUCache } from "lru-cache";
import { ed25519KeyOf, KeysUnavailable, type PublicKey } from "./keys.js";
import { MINUTE } from "./time.js";

/** To accept another DID method, add its resolver here. */
const DID_METHODS: ResolverRegistry = { ...didKey() };

const PROOF_PURPOSES = ["authentication", "assertionMethod", "capabilityInvocation", "capabilityDelegation"] as const;
export type ProofPurpose = (typeof PROOF_PURPOSES)[number];

export interface DidKey extends PublicKey {
  id: string;
  purposes: ProofPurpose[];
}

/** Resolves to a DID's signing keys. An empty list means that it has none, not that they could not be fetched. */
export type ResolveKeys = (did: string) => Promise<DidKey[]>;

const DID = /^did:[a-z0-9]+:[\w.:%-]{1,256}$/;

export function isDid(text: string): boolean {
  return DID.test(text);
}

/** Also refuses an Ed25519 did:key that was cut short in copying. */
export function isWholeDid(text: unknown): boolean {
  return typeof text === "string" && isDid(text) && (!text.startsWith("did:key:z6M") || !!ed25519KeyOf(text));
}

export function createKeyResolver(methods: ResolverRegistry = DID_METHODS): ResolveKeys {
  const resolver = new Resolver(methods);
  const cache = new LRUCache<string, DidKey[]>({ max: 10_000, ttl: 5 * MINUTE });
  return async (did) => {
    const cached = cache.get(did);
    if (cached) return cached;
    // The resolver looks methods up as properties, and would find one for did:constructor.
    if (!isDid(did) || !Object.hasOwn(methods, did.split(":")[1] as string)) return [];
    const keys = await resolveDocument(resolver, did)
      .then((document) => signingKeys(did, document))
      .catch((cause: unknown) => {
        throw cause instanceof KeysUnavailable
          ? cause
          : new KeysUnavailable("the DID's resolver gave no readable document", { cause });
      });
    cache.set(did, keys);
    return keys;
  };
}

async function resolveDocument(resolver: Resolver, did: string): Promise<DIDDocument | null> {
  const result = await resolver.resolve(did);
  const { error } = result.didResolutionMetadata;
  if (error === "invalidDid" || error === "unsupportedDidMethod" || result.didDocumentMetadata.deactivated) return null;
  // Resolvers report a failed fetch as notFound too, so that does not establish absence.
  if (error) throw new KeysUnavailable(`the DID's resolver answered ${error}`);
  return result.didDocument;
}

function signingKeys(did: string, document: DIDDocument | null): DidKey[] {
  if (document?.id !== did) return [];
  const idOf = (method: string | VerificationMethod): string =>
    (typeof method === "string" ? method : method.id).replace(/^#/, `${did}#`);
  const embedded = PROOF_PURPOSES.flatMap((purpose) => document[purpose] ?? []).filter((m) => typeof m !== "string");
  return [...(document.verificationMethod ?? []), ...embedded].flatMap((method) => {
    const key = method.controller === did ? publicKeyOf(method) : undefined;
    const id = idOf(method);
    const purposes = PROOF_PURPOSES.filter((purpose) => document[purpose]?.some((listed) => idOf(listed) === id));
    return key ? [{ id, purposes, ...key }] : [];
  });
}

function publicKeyOf(method: VerificationMethod): PublicKey | undefined {
  const { publicKeyJwk: jwk, publicKeyBase58, publicKeyMultibase } = method;
  const coordinate = (text = ""): Uint8Array => base64urlnopad.decode(text);
  if (jwk?.crv === "P-256") {
    // key-did-resolver drops a coordinate's leading zeros, as about one key in 128 has.
    const padded = (bytes: Uint8Array): Uint8Array => concatBytes(new Uint8Array(32 - bytes.length), bytes);
    return {
      curve: "P-256",
      bytes: concatBytes(Uint8Array.of(4), padded(coordinate(jwk.x)), padded(coordinate(jwk.y))),
    };
  }
  let bytes: Uint8Array | undefined;
  if (jwk?.crv === "Ed25519") bytes = coordinate(jwk.x);
  else if (publicKeyMultibase) bytes = ed25519KeyOf(`did:key:${publicKeyMultibase}`);
  else if (publicKeyBase58 && method.type.startsWith("Ed25519")) bytes = base58.decode(publicKeyBase58);
  return bytes?.length === 32 ? { curve: "Ed25519", bytes } : undefined;
}
