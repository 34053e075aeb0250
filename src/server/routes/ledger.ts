import { base64 } from "@scure/base";
import { Router } from "express";
import type { Gate } from "../../gate/gate.js";
import { witnessedBeside } from "../../gate/witnesses/stored.js";
import { openRecord } from "../../ledger/records.js";
import { consistencyProof } from "../../ledger/tree.js";
import { badRequest, countIn, missing } from "../http.js";

export function ledgerRoutes(gate: Gate): Router {
  const { ledger } = gate;
  return Router()
    .get("/ledger/checkpoint", async (_request, response) => {
      response
        .set("cache-control", "no-store")
        .type("text/plain")
        .send((await ledger.head()).checkpoint);
    })
    .get("/ledger/entries/:digest", async ({ params: { digest } }, response) => {
      const row = /^[0-9a-f]{64}$/.test(digest) ? await ledger.sql.find("entries", { digest }) : undefined;
      if (!row) throw missing("entry");
      response.json((await ledger.prove([openRecord(row)])).proven[0]);
    })
    .get("/ledger/witnessed", async ({ query }, response) => {
      const head = await ledger.head();
      const size = query.size === undefined ? head.size : countIn(query.size);
      if (size === undefined || size > head.size)
        throw badRequest(`size must be a ledger size of at most ${head.size}.`);
      const witnessed = await witnessedBeside(ledger.sql, gate.settings.witnesses, size);
      response.set("cache-control", "no-store").json({ size, witnessed });
    })
    .get("/ledger/consistency", async ({ query }, response) => {
      const [from, to, { size }] = [countIn(query.from), countIn(query.to), await ledger.head()];
      if (from === undefined || to === undefined || from > to || to > size) {
        throw badRequest(`from and to must be ledger sizes, with from <= to <= ${size}.`);
      }
      response.json({ proof: (await consistencyProof(ledger.sql, from, to)).map(base64.encode) });
    });
}
