import { Router } from "express";
import { assembleBundle } from "../../admission/bundle.js";
import { mayReadStanding } from "../../admission/status.js";
import { readerBehind } from "../../evidence/reader.js";
import type { Gate } from "../../gate/gate.js";
import { HttpError, missing } from "../http.js";

export function evidenceRoutes(gate: Gate): Router {
  return Router().get("/evidence/:credentialId", async ({ params: { credentialId }, headers }, response) => {
    const now = gate.clock();
    const row = /^[0-9a-f]{64}$/.test(credentialId)
      ? await gate.ledger.sql.find("credentials", { id: credentialId })
      : undefined;
    response.set("cache-control", "no-store");

    if (gate.settings.statusAccess === "relyingParties") {
      const { authorization = "" } = headers;
      let reader = await gate.sessions.holderOf(authorization);
      for (const did of gate.keys.dids)
        reader ??= await readerBehind(authorization, { gate: did, credentialId, now }, gate.verifier);
      if (!reader) {
        response.set("www-authenticate", "Bearer, Proof");
        throw new HttpError(401, "unauthenticated", `${WHO_MAY} Sign the request, or send a session's token.`);
      }
      // A bundle holds a status, so the same parties may read both. A stranger does not learn whether it exists.
      if (!mayReadStanding(gate, reader, row?.agent, row?.policy_id))
        throw new HttpError(403, "permissionDenied", WHO_MAY);
    }

    if (!row) throw missing("completed credential");
    response.json(await assembleBundle(gate, row, now));
  });
}

const WHO_MAY = "This gate gives evidence only to the agent, and to its policy's relying parties and supervisors.";
