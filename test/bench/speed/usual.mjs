// The stack that one would reach for first: Digital Bazaar's libraries, did-resolver with no cache, a commit per request.
import { createHash, randomUUID } from "node:crypto";
import { DataIntegrityProof } from "@digitalbazaar/data-integrity";
import * as Multikey from "@digitalbazaar/ed25519-multikey";
import { createSignCryptosuite, createVerifyCryptosuite } from "@digitalbazaar/eddsa-jcs-2022-cryptosuite";
import Database from "better-sqlite3";
import { Resolver } from "did-resolver";
import express from "express";
import jsigs from "jsonld-signatures";
import { getResolver } from "key-did-resolver";

const key = await Multikey.generate();
const did = `did:key:${key.publicKeyMultibase}`;
Object.assign(key, { controller: did, id: `${did}#${key.publicKeyMultibase}` });
const resolver = new Resolver(getResolver());

const db = new Database(process.argv[2]);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = FULL");
db.exec("create table entries (position integer primary key, digest text unique, entry text)");
const append = db.prepare("insert into entries (digest, entry) values (?, ?)");
let previous = null;

async function verified(document) {
  const { didDocument } = await resolver.resolve(document.issuer);
  const [{ id, controller }] = didDocument.verificationMethod;
  const method = {
    "@context": "https://w3id.org/security/multikey/v1",
    type: "Multikey",
    id,
    controller,
    publicKeyMultibase: id.split("#")[1],
  };
  const result = await jsigs.verify(document, {
    suite: new DataIntegrityProof({ cryptosuite: createVerifyCryptosuite() }),
    purpose: new jsigs.purposes.AssertionProofPurpose({ controller: didDocument }),
    documentLoader: async (documentUrl) => ({ documentUrl, document: method }),
  });
  return result.verified;
}

const server = express()
  .disable("x-powered-by")
  .disable("etag")
  .post("/trust-tasks", express.json(), async ({ body }, response) => {
    if (!(await verified(body))) return response.sendStatus(422);
    const entry = JSON.stringify({ previous, request: body });
    previous = createHash("sha256").update(entry).digest("hex");
    append.run(previous, entry);
    const reply = {
      ...{
        id: `urn:uuid:${randomUUID()}`,
        type: `${body.type}#response`,
        issuer: did,
        recipient: body.issuer,
        threadId: body.id,
      },
      issuedAt: new Date().toISOString(),
      payload: { outcome: "ALLOW", evidenceDigest: previous },
    };
    const suite = new DataIntegrityProof({ signer: key.signer(), cryptosuite: createSignCryptosuite() });
    response.json(
      await jsigs.sign(reply, { suite, purpose: new jsigs.purposes.AssertionProofPurpose(), documentLoader() {} }),
    );
  })
  .listen(0, "127.0.0.1", () => console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}`, did })));
// As long as the gate keeps a connection, so that no row pays for opening them.
server.keepAliveTimeout = 65_000;
