import type { JsonObject } from "../../../crypto/json.js";
import { SECOND } from "../../../crypto/time.js";

/** One connection to the MCP server behind the proxy. */
export interface Upstream {
  /** Resolves when the server can take more. */
  send(message: JsonObject): Promise<void>;
  /** Settles when the server has gone. */
  ended: Promise<unknown>;
  /** Waits a moment for the last answers, and resolves to an exit status. */
  close(): Promise<number>;
}

/** Takes one message from the server, on one line. `wasTurnedAway` marks an error for a request that never ran. */
export type Receive = (line: Buffer, wasTurnedAway?: boolean) => Promise<void>;

export type OpenUpstream = (receive: Receive) => Promise<Upstream>;

/** Shorter than the two seconds that a client gives the proxy at each step, so that no server is left behind. */
export const GRACE = 1.5 * SECOND;

/** Waits for the work to end, well or badly, but no longer than {@link GRACE}. */
export function withinGrace(work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, GRACE);
    void Promise.allSettled([work]).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
