/** A change that can alter a mark needs a new revision. Earlier ones stay, so that old exams can be replayed. */
export const REVISIONS = [1, 2] as const;

export type Revision = (typeof REVISIONS)[number];

export const LATEST: Revision = 2;

/** Recorded with each result. */
export const builtInName = (revision: Revision = LATEST): string => `built-in/${revision}`;
