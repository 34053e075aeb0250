export {
  type Belief,
  type Beliefs,
  type BeliefsOptions,
  holdBeliefs,
  InvalidReference,
  UncertainBeliefs,
  type Use,
} from "./beliefs.js";
export type { InputState, Provenance, SignalValue } from "./input.js";
export { isUncertain } from "./record.js";
export type { Answer, Authority, Rank, Reference } from "./reference.js";
