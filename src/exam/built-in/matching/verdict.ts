import type { Finding } from "../../grader.js";
import type { Term } from "../reading/clauses.js";
import type { Point } from "./points.js";

/** What the answer does with one point. */
export interface Verdict {
  point: Point;
  state: Finding["state"];
  /** The share of the point's weight that the answer conveys, from 0 to 1. */
  conveyed: number;
  /** The words that decided it. */
  evidence: Term[];
}
