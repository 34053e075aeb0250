import { vi } from "vitest";

/** Has the gate write these requests in one batch, in this order. `onStart` is called as that batch begins. */
export async function inOneBatch(gate, sends, onStart = () => {}) {
  const { store, ledger } = gate.inner;
  const { transact } = store;
  const queued = (count) => vi.waitUntil(() => ledger.waitingWrites === count, { interval: 1, timeout: 30_000 });
  let clock;
  const spy = vi
    .spyOn(store, "transact")
    .mockImplementationOnce((run) => queued(sends.length).then(() => transact(run)))
    .mockImplementationOnce((run) => {
      // However slow the machine, the batch has time for all its jobs.
      clock = vi.spyOn(performance, "now").mockReturnValue(performance.now());
      onStart();
      return transact(run);
    });
  try {
    const blocking = ledger.write(async () => {}, undefined, "urgent");
    await queued(0);
    const replies = [];
    for (const send of sends) {
      await queued(replies.length);
      replies.push(send());
    }
    await blocking;
    return await Promise.all(replies);
  } finally {
    spy.mockRestore();
    clock?.mockRestore();
  }
}
