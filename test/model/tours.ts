import { DIE } from "./moves.js";
import { DAY, HOUR, MINUTE } from "./rules/terms.js";

// A tour is a scripted game that reaches every clause of one subject. It states no answers: those are the model's.

const turn = (task, choices) => ({ wishes: [{ task, who: 0, a: DIE.default, b: 0, ...choices }] });
const times = (count, ...turns) => Array(count).fill(turns).flat();
const decide = (act, choices) => turn("decide", { act, ...choices });
const authorize = (act, choices) => decide(act, { authorize: true, ...choices });
const report = (stage, result, choices) => turn("report", { stage, result, ...choices });
const answered = (wished) => [turn("apply"), turn("respond", { wished })];
const AS_DELEGATE = { a: DIE.asDelegate };

export const TOURS = {
  admission: [
    ...[...answered("right"), turn("approve"), { pause: 7 * DAY }, turn("requestOffer")],
    ...[...answered("right"), turn("approve"), { pause: DAY }, turn("requestOffer"), { pause: 6 * DAY }],
    ...[turn("counterSign"), ...answered("heldOutWrong"), decide("read"), turn("approve"), decide("read")],
    ...[...answered("right"), turn("approve"), turn("requestOffer"), turn("counterSign")],
    ...[...answered("heldOutWrong"), turn("apply"), { pause: DAY - 1 }, decide("read"), { pause: 1 }, decide("read")],
  ],

  standing: [
    ...[turn("delegate"), turn("suspend", { wholePolicy: false }), decide("pay"), decide("pay", AS_DELEGATE)],
    ...[turn("delegate"), turn("suspend", { wholePolicy: true }), turn("resume"), decide("read", { who: 1 })],
    ...[turn("resume", { b: 1 }), decide("cheque"), { publish: "movedScopes" }, decide("cheque")],
    decide("pay", { who: 1 }),
  ],

  totals: [
    ...[decide("read"), turn("redeem"), report("execution", "failed"), ...times(4, decide("read"))],
    ...[report("observation", "succeeded"), turn("redeem", { a: DIE.thirdNewest }), { pause: MINUTE }, decide("read")],
    ...[{ pause: HOUR - MINUTE }, decide("read"), { pause: 1 }, decide("read"), turn("redeem")],
    ...[report("execution", "failed"), report("observation", "succeeded"), ...times(3, decide("read"))],
    ...[turn("delegate"), ...times(7, decide("pay", AS_DELEGATE)), decide("pay"), { publish: "sharedTotal" }],
    ...[decide("pay"), { pause: MINUTE }, decide("pay"), { pause: 3 * HOUR }],
    ...[...times(7, authorize("pay")), { pause: MINUTE }, { publish: "sharedTotal" }, authorize("pay")],
    ...[report("execution", "failed"), authorize("pay")],
  ],

  approvals: [
    ...[...times(2, decide("payHuge"), turn("review")), turn("decideApproved")],
    ...[turn("review", { by: "secondSupervisor" }), decide("payHuge", { approval: "any" }), { pause: MINUTE }],
    ...[decide("payLarge"), turn("review"), { publish: "extraRule" }, turn("decideApproved")],
    ...[...times(2, decide("pay"), turn("redeem")), report("execution", "unknown"), decide("pay"), turn("review")],
    ...[report("execution", "unknown", { a: DIE.secondNewest }), turn("decideApproved")],
    ...[turn("delegate"), decide("payLarge", AS_DELEGATE), turn("withdraw"), turn("review")],
    ...[{ pause: 2 * HOUR }, authorize("payLarge"), turn("review")],
    ...times(2, turn("decideApproved", { authorize: true })),
  ],

  holds: [
    ...[...times(2, decide("pay")), turn("redeem", { reportWithin: 30 }), turn("redeem", { a: DIE.secondNewest })],
    ...[decide("paySpelt"), turn("delegate"), decide("pay", AS_DELEGATE), { pause: 30_000 - 1 }, decide("pay")],
    ...[{ pause: 1 }, decide("pay"), report("execution", "succeeded"), decide("pay"), { pause: 2 * HOUR }],
    ...[
      authorize("pay", { reportWithin: 30 }),
      authorize("paySpelt"),
      { pause: 30_000 },
      authorize("pay", AS_DELEGATE),
    ],
    ...[authorize("pay"), report("execution", "failed"), authorize("pay")],
  ],
};
