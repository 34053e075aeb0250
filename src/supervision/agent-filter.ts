import { ed25519KeyOf } from "../crypto/keys.js";
import { nameOf } from "./names.js";
import { identifierIn, mentions } from "./search.js";
import type { Viewer } from "./viewer.js";

/** An agent, and for a delegate the one whose credential it relies on. */
export interface Actor {
  agent: string;
  principal?: string | null;
  policy_id: string | null;
}

export type Names = (actor: Actor) => Promise<string | undefined>;

/** Looks each name up once. A delegate goes by its principal's. */
export function namesFor(viewer: Viewer): Names {
  const names = new Map<string, Promise<string | undefined>>();
  return async ({ agent, principal, policy_id }) => {
    const key = `${principal ?? agent} ${policy_id}`;
    if (policy_id !== null && !names.has(key)) names.set(key, nameOf(viewer, { agent: principal ?? agent, policy_id }));
    return names.get(key);
  };
}

interface AgentFilter {
  /** Set when the search is a whole DID, which an index can find. */
  did?: string;
  matches(actor: Actor): Promise<boolean>;
  nameOf: Names;
}

/** `search` is a DID, the beginning of one, or words of a name. */
export function agentFilter(viewer: Viewer, search: string | undefined): AgentFilter {
  const names = namesFor(viewer);
  const identifier = identifierIn(search);
  const given = identifier?.of === "agent" ? identifier.from : undefined;
  const did = given && (!given.startsWith("did:key:z6M") || ed25519KeyOf(given)) ? given : undefined;
  async function matches(actor: Actor): Promise<boolean> {
    const keys = [actor.agent, actor.principal];
    if (did) return keys.includes(did);
    if (given) return keys.some((key) => key?.startsWith(given));
    return !search || mentions(search, [await names(actor)]);
  }
  return { did, matches, nameOf: names };
}
