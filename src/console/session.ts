import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { SupervisorClient } from "../client/supervisor.js";
import type { Overview } from "../views/overview.js";

/** The console is served at `<gate>/console/`. */
export const GATE_URL = new URL("..", location.href).href.replace(/\/$/, "");

export interface Session {
  client: SupervisorClient;
  /** What this browser checks every reply and checkpoint against. */
  gateDid: string;
  overview: Overview;
  /** Reads the overview again now. */
  refresh(): void;
  isFaulty: boolean;
  /** Raises the banner on every screen. */
  reportFault(fault: string): void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export const useSession = (): Session => useContext(SessionContext) as Session;
