import { base64 } from "@scure/base";
import { Router } from "express";
import type { Gate } from "../../gate/gate.js";
import { openRecord } from "../../ledger/records.js";
import { consistencyProof } from "../../ledger/tree.js";
import { badRequest, countIn, missing } from "../http.js";

export function ledgerRoutes({ ledger }: Gate): Router {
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
    .get("/ledger/consistency", async ({ query }, response) => {
      const [from, to, { size }] = [countIn(query.from), countIn(query.to), await ledger.head()];
      if (from === undefined || to === undefined || from > to || to > size) {
        throw badRequest(`from and to must be ledger sizes, with from <= to <= ${size}.`);
      }
      response.json({ proof: (await consistencyProof(ledger.sql, from, to)).map(base64.encode) });
    });
}
