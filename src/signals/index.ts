import type { Scalar } from "./input.js";
import type { Answer as AnswerOf, Reference as ReferenceTo, SignalAuthority } from "./reference.js";

export {
  type Belief,
  type Beliefs,
  type BeliefsOptions,
  holdBeliefs,
  InvalidReference,
  UncertainBeliefs,
  type Use,
} from "./beliefs.js";
export type { InputState, Provenance } from "./input.js";
export { isUncertain } from "./record.js";
export type { Rank } from "./reference.js";

// A belief holds a single value, where a policy's signal may also be a list or an object.
export type SignalValue = Scalar;
export type Answer = AnswerOf<Scalar>;
export type Authority<Subject = void> = SignalAuthority<Subject, Scalar>;
export type Reference = ReferenceTo<Scalar>;
