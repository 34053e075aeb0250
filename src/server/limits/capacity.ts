import type { Role } from "./roles.js";

/** Three roles at this many leave the writer's queue short of full, so that strangers cannot crowd out a supervisor. */
export const MAX_IN_HAND = 640;
export const MAX_OF_ONE_TASK = 512;

/** The requests in hand. Each role has its own room, and a task that waits on a slow outside call cannot fill it. */
export class Capacity {
  readonly #rooms: Record<Role, { total: number; byTask: Map<string, number> }> = {
    stranger: { total: 0, byTask: new Map() },
    relyingParty: { total: 0, byTask: new Map() },
    supervisor: { total: 0, byTask: new Map() },
  };

  inHand(role: Role): number {
    return this.#rooms[role].total;
  }

  /** Takes a place, if there is one. Whoever gets one must `leave`. */
  enter(role: Role, task: string): boolean {
    const room = this.#rooms[role];
    const alike = room.byTask.get(task) ?? 0;
    if (room.total >= MAX_IN_HAND || alike >= MAX_OF_ONE_TASK) return false;
    room.total++;
    room.byTask.set(task, alike + 1);
    return true;
  }

  leave(role: Role, task: string): void {
    const room = this.#rooms[role];
    room.total--;
    room.byTask.set(task, (room.byTask.get(task) ?? 1) - 1);
  }
}
