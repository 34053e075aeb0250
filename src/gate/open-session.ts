import { timestamp } from "../crypto/time.js";
import { permissionDenied } from "../protocol/errors.js";
import { type Command, isListedParty } from "./handler.js";

export const openSession: Command<"openSession", { did: string }> = {
  prepare({ sender: did }, { settings }) {
    if (!isListedParty(settings, did)) {
      throw permissionDenied("This key is not one of the gate's supervisors or relying parties.");
    }
    return async () => ({ did });
  },

  /** A repeated document gets no token, since anyone who saw it could have sent it again. */
  async finish({ did }, { sessions }, repeated) {
    if (repeated) return undefined;
    const { token, expiresAt } = await sessions.open(did);
    return { token, expiresAt: timestamp(expiresAt) };
  },
};
