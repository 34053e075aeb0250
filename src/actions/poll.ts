import type { Query } from "../gate/handler.js";
import { findParty } from "../gate/settings.js";
import { permissionDenied } from "../protocol/errors.js";
import { findEscalation, groundsOf } from "./escalations.js";

export const poll: Query<"poll"> = {
  async answer({ payload, sender = "" }, { ledger: { sql }, settings, clock }) {
    const decision = await sql.find("decisions", { id: payload.decisionId });
    const escalation = await findEscalation(sql, payload.decisionId);
    if (
      !escalation ||
      !(sender === decision?.agent || findParty(settings.relyingParties, sender, escalation.policy_id))
    )
      throw permissionDenied("You have no escalation with that id.");
    const now = clock();
    const isOpen = escalation.state === "waiting" && now < escalation.lapses_at;
    return { waiting: isOpen && (await groundsOf(sql, escalation, now)).inForce };
  },
};
