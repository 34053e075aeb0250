import { base64 } from "@scure/base";
import { openCosigned, parseWitnessKey } from "../../crypto/cosignature.js";
import { verifyWithSodium } from "../../crypto/sodium.js";
import { SECOND } from "../../crypto/time.js";
import { checkpointIn } from "../../evidence/witnessed.js";
import { readHead } from "../../ledger/checkpoints.js";
import type { Ledger } from "../../ledger/ledger.js";
import { consistencyProof } from "../../ledger/tree.js";
import { fetchAnswer } from "../../net/http.js";
import { nameOf, type Witness } from "./settings.js";

// c2sp.org/tlog-witness

const LIMITS = { timeout: 10 * SECOND, maxBytes: 16 * 1024 };
const HEADERS = { accept: "*/*", "content-type": "text/plain; charset=utf-8" };
/** Each conflict means that another server reached the witness first. */
const MAX_CONFLICTS = 3;

const ADVICE: Record<number, string> = {
  403: "; it needs the key that `admission-gate ledger key` prints",
  404: "; check its url, and that it has the key that `admission-gate ledger key` prints",
};

interface SignedHead {
  size: number;
  checkpoint: string;
}

/** The head with the witness's co-signature added, or why the witness's history is not this ledger's. */
export type Answer = SignedHead | { objection: string };

/** Asks a witness to co-sign the head. `known` is the size that it is believed to hold. Throws if it gives no verdict. */
export async function addCheckpoint(
  ledger: Ledger,
  witness: Witness,
  known: number,
  signal: AbortSignal,
): Promise<Answer> {
  let head = signedHead(await ledger.head());
  let old = known <= head.size ? known : 0;
  for (let conflicts = 0; conflicts <= MAX_CONFLICTS; conflicts++) {
    const proof = await consistencyProof(ledger.sql, old, head.size);
    const body = [`old ${old}`, ...proof.map(base64.encode), "", head.checkpoint].join("\n");
    const request = { body, signal, headers: HEADERS, ...LIMITS };
    const { status, bytes } = await fetchAnswer(`${witness.url}/add-checkpoint`, request, (s) =>
      [200, 409].includes(s),
    );
    const text = new TextDecoder().decode(bytes);
    if (status === 200) return withCosignature(head, text, witness);
    if (status === 422)
      return objection(witness, `refused the proof that these ${head.size} entries extend the ${old} that it holds`);
    if (status !== 409) throw new Error(`it answered with HTTP status ${status}${ADVICE[status] ?? ""}`);

    // Witnesses that follow the protocol's earlier text answer so to another root for the size that they hold.
    if (old === head.size && ["", `${old}`].includes(text.trim()))
      return objection(witness, `holds other entries than these ${old}`);
    if (!/^\d{1,20}\s*$/.test(text)) throw new Error("it answered with HTTP status 409, but named no size");
    old = Number(text);
    // Another server may have sent a later head meanwhile. One read now, under the lock, is as late as any that was sent.
    if (old > head.size) head = signedHead(await ledger.write(({ sql }) => readHead(sql)));
    if (old > head.size) return objection(witness, `holds ${old} entries, but the ledger has only ${head.size}`);
  }
  throw new Error(`it named another size ${MAX_CONFLICTS + 1} times in a row`);
}

function signedHead({ checkpoint }: { checkpoint: string | null }): SignedHead {
  if (checkpoint === null) throw new Error("the ledger has no checkpoint");
  return { checkpoint, size: checkpointIn(checkpoint).size };
}

const objection = (witness: Witness, finding: string): Answer => ({
  objection: `the witness ${nameOf(witness)} ${finding}, so the ledger was rolled back or has forked`,
});

/** Only the line that verifies is kept. The answer's lines must not be able to bring a text of their own. */
async function withCosignature({ size, checkpoint }: SignedHead, answer: string, witness: Witness): Promise<Answer> {
  const lines = answer.split("\n").flatMap((line) => (line.startsWith("— ") ? [`${line.trimEnd()}\n`] : []));
  const cosigned = await openCosigned(checkpoint + lines.join(""), parseWitnessKey(witness.key), verifyWithSodium);
  if (!cosigned) throw new Error("its answer has no co-signature by the key that gate.yaml gives for it");
  return { size, checkpoint: `${checkpoint}${cosigned.line}\n` };
}
