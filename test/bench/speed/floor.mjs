// The least that a signed exchange can cost: Express, one proof verified and one made on libsodium, with keys cached.
import express from "express";
import { createKeyResolver } from "../../../dist/crypto/did.js";
import { verifyProof } from "../../../dist/crypto/proof.js";
import { signerFromSeed, verifyWithSodium } from "../../../dist/crypto/sodium.js";
import { newStamp, signDocument, successReply } from "../../../dist/protocol/document.js";

const signer = signerFromSeed();
const verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithSodium };

const server = express()
  .disable("x-powered-by")
  .disable("etag")
  .post("/trust-tasks", express.json(), async ({ body }, response) => {
    const now = Date.now();
    const { state } = await verifyProof(body, body.proof, { signer: body.issuer, now }, verifier);
    if (state !== "valid") return response.sendStatus(422);
    response.json(await signDocument(successReply(body, { outcome: "ALLOW" }, signer.did, newStamp(now)), signer));
  })
  .listen(0, "127.0.0.1", () =>
    console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}`, did: signer.did })),
  );
// As long as the gate keeps a connection, so that no row pays for opening them.
server.keepAliveTimeout = 65_000;
