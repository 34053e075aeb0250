// As much of these packages as is used here. They ship no types.

declare module "@digitalbazaar/credentials-context" {
  export const contexts: Map<string, object>;
}

declare module "@digitalbazaar/ed25519-signature-2020" {
  type DocumentLoader = (url: string) => Promise<{ documentUrl: string; document: object | undefined }>;

  export class Ed25519Signature2020 {
    static CONTEXT_URL: string;
    static CONTEXT: object;
    constructor(options: { canonizeOptions: { maxWorkFactor: number } });
    canonize(document: object, options: { documentLoader: DocumentLoader }): Promise<string>;
    canonizeProof(proof: object, options: { document: object; documentLoader: DocumentLoader }): Promise<string>;
  }
}

declare module "rdf-canonize" {
  export type Quad = Record<"subject" | "predicate" | "object" | "graph", { termType: string; value: string }>;
  const library: { NQuads: { parse(text: string): Quad[] } };
  export default library;
}
