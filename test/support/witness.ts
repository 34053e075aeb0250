import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { vi } from "vitest";
import { verifyConsistency } from "../../src/crypto/merkle.js";
import { afterFile } from "./cleanup.js";

const bytesOf = (text) => Buffer.from(text, "base64");

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });

/** A witness's key, and what it adds to a checkpoint. It shares no code with the gate's reader. */
export function witnessKey(name = "witness.example.com") {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const typed = Buffer.concat([Buffer.of(4), Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url")]);
  const id = createHash("sha256").update(`${name}\n`).update(typed).digest().subarray(0, 4);
  function cosign(checkpoint, seconds = Math.floor(Date.now() / 1000)) {
    const time = Buffer.alloc(8);
    time.writeBigUInt64BE(BigInt(seconds));
    const message = `cosignature/v1\ntime ${seconds}\n${checkpoint.split("\n\n")[0]}\n`;
    return `— ${name} ${Buffer.concat([id, time, sign(null, Buffer.from(message), privateKey)]).toString("base64")}\n`;
  }
  return { name, key: `${name}+${id.toString("hex")}+${typed.toString("base64")}`, cosign };
}

/**
 * A witness of one ledger, for what a stock one cannot be made to do. `before(request)` may be set: it can delay the
 * answer, or give `[status, text]` in its place.
 */
export async function standInWitness(name) {
  const self = { ...witnessKey(name), tree: { size: 0 }, requests: [], statuses: [] };
  function answer({ old, proof, checkpoint, tree }) {
    if (old > tree.size) return [400, ""];
    if (old !== self.tree.size) return [409, `${self.tree.size}\n`];
    if (old > 0 && !verifyConsistency(self.tree, tree, proof)) return [422, ""];
    self.tree = tree;
    return [200, self.cosign(checkpoint)];
  }
  const server = createServer(async (request, response) => {
    const [, old, proof, checkpoint] = /^old (\d+)\n((?:.+\n)*)\n([\s\S]+)$/.exec(
      Buffer.concat(await request.toArray()),
    );
    const [, size, root] = checkpoint.split("\n");
    const tree = { size: Number(size), root: bytesOf(root) };
    const asked = { old: Number(old), proof: proof.split("\n").slice(0, -1).map(bytesOf), checkpoint, tree };
    self.requests.push(asked);
    const [status, text] = request.url === "/add-checkpoint" ? ((await self.before?.(asked)) ?? answer(asked)) : [404];
    self.statuses.push(status);
    response.writeHead(status).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterFile(() => server.close().closeAllConnections());
  self.setting = { url: `http://127.0.0.1:${server.address().port}`, key: self.key };
  return self;
}

/** Waits until the gate has kept this witness's co-signature of its whole ledger. */
export function cosigned(gate, { key }) {
  return eventually(async () => {
    const row = await gate.inner.ledger.sql.find("witnesses", { verifier_key: key });
    if (row?.size !== (await gate.size())) throw new Error(`the witness has co-signed ${row?.size} entries`);
  });
}

export const faultOf = async (gate) => (await gate.inner.ledger.head()).fault;
