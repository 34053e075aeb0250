import { backoffAfter, type Sender } from "../delivery.js";
import { type Hook, hooksOf } from "./hooks.js";
import { type Notice, noticeOf } from "./notice.js";
import { postNotice } from "./post.js";

interface Alarm {
  notice: Notice;
  /** By destination. A hook that has taken the notice is never due again. */
  tries: Map<string, { attempts: number; dueAt: number }>;
}

/** Tells hooks of a ledger fault, while it lasts. It does without the outbox, which lies in the database at fault. */
export class FaultNotices {
  #alarm: Alarm | undefined;

  constructor(private readonly sender: Sender) {}

  async deliverDue(gateUrl: string): Promise<void> {
    const { ledger, clock, settings } = this.sender;
    const { fault } = ledger;
    if (!fault) {
      this.#alarm = undefined;
      return;
    }
    this.#alarm ??= {
      notice: noticeOf({ event: "ledgerFault", id: crypto.randomUUID(), fault }, gateUrl, clock()),
      tries: new Map(),
    };
    const alarm = this.#alarm;
    await Promise.all(hooksOf(settings(), "ledgerFault").map((hook) => this.#tell(hook, alarm)));
  }

  async #tell(hook: Hook, { notice, tries }: Alarm): Promise<void> {
    const { clock, log, countNotice } = this.sender;
    const { destination } = hook;
    const { attempts = 0, dueAt = 0 } = tries.get(destination) ?? {};
    if (clock() < dueAt) return;
    try {
      await postNotice(hook, notice, `msg_${notice.id}`, this.sender);
      tries.set(destination, { attempts, dueAt: Infinity });
      countNotice(destination, "delivered");
    } catch (error) {
      tries.set(destination, { attempts: attempts + 1, dueAt: clock() + backoffAfter(attempts) });
      countNotice(destination, "failed");
      log.warn({ destination, subject: notice.event, problem: (error as Error).message }, "delivery failed");
    }
  }
}
