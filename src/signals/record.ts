import { timestamp } from "../crypto/time.js";
import { bounded, type InputRecord, notEstablished } from "./input.js";

/** Everything that one decision depended on. A later decision makes a new one. */
export interface Evaluation {
  gate: string;
  at: string;
  inputs: InputRecord[];
}

export type RelyingPartyInput = Pick<InputRecord, "name" | "state" | "asOf" | "boundSeconds">;

export const MAX_NAMED_INPUTS = 128;

/**
 * True when an input could not be found out, or is too old to use. Neither is a "no".
 *
 * @example
 * if (isUncertain(await beliefs.resolve("balance"))) askSupervisor();
 */
export function isUncertain({ state }: Pick<InputRecord, "state">): boolean {
  return state === "not-established" || state === "stale";
}

/** The input which says that the agent signed the question that a relying party brought. */
export const AGENT_KEY = "agent-key";

export const hasAgentKey = (inputs: readonly InputRecord[]): boolean => inputs.some(({ name }) => name === AGENT_KEY);

/** Who wanted a decision: the agent if it signed the question, and otherwise the caller. */
export const askerOf = (
  { caller, inputs }: { caller: string; inputs: readonly InputRecord[] },
  agent: string,
): string => (hasAgentKey(inputs) ? agent : caller);

const isNegative = ({ state }: InputRecord): boolean => state === "established-negative";

export function evaluationOf(gate: string, now: number, inputs: readonly InputRecord[]): Evaluation {
  return {
    gate: bounded(gate),
    at: timestamp(now),
    inputs: inputs.length > MAX_NAMED_INPUTS ? abridged(inputs) : [...inputs],
  };
}

/** Names uncertain and negative inputs first, and counts the rest by state, so that no state goes missing. */
function abridged(inputs: readonly InputRecord[]): InputRecord[] {
  const weight = (input: InputRecord): number => (isUncertain(input) ? 2 : Number(isNegative(input)));
  const sorted = inputs.toSorted((a, b) => weight(b) - weight(a));
  const rest = sorted.slice(MAX_NAMED_INPUTS).map(({ state }) => state);
  const counts = [...new Set(rest)].map((state): InputRecord => {
    const name = `${rest.filter((other) => other === state).length} more`;
    return { ...notEstablished(name, { source: "various", reason: "too-many-inputs" }), state, provenance: "inferred" };
  });
  return [...sorted.slice(0, MAX_NAMED_INPUTS), ...counts];
}

/** Enough for a relying party to apply its own freshness bounds, and nothing of sources, reasons or values. */
export function forRelyingParty({ gate, at, inputs }: Evaluation): {
  gate: string;
  at: string;
  inputs: RelyingPartyInput[];
} {
  return {
    gate,
    at,
    inputs: inputs.map(({ name, state, asOf, boundSeconds }) => ({ name, state, asOf, boundSeconds })),
  };
}
