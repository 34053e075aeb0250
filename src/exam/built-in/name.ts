/** Recorded with each result. A change that can alter a score needs a new number. */
export const BUILT_IN_GRADER = "built-in/1";
