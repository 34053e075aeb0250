import type { Role } from "./roles.js";

/** Supervisors have a write queue of their own. The other three roles at this many leave theirs short of full. */
export const MAX_IN_HAND = 640;
export const MAX_OF_ONE_TASK = 512;

/** Counts the requests in progress. Each role has its own limit, and a task that waits on a slow service cannot reach it. */
export class Capacity {
  readonly #inHand = new Map<Role | `${Role} ${string}`, number>();

  inHand(role: Role): number {
    return this.#inHand.get(role) ?? 0;
  }

  /** Takes `count` places, if that many are free. Whoever gets them must `leave`. */
  enter(role: Role, task: string, count = 1): boolean {
    const alike = this.#inHand.get(`${role} ${task}`) ?? 0;
    if (this.inHand(role) + count > MAX_IN_HAND || alike + count > MAX_OF_ONE_TASK) return false;
    this.#add(role, task, count);
    return true;
  }

  leave(role: Role, task: string, count = 1): void {
    this.#add(role, task, -count);
  }

  #add(role: Role, task: string, count: number): void {
    for (const key of [role, `${role} ${task}`] as const) this.#inHand.set(key, (this.#inHand.get(key) ?? 0) + count);
  }
}
