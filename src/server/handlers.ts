import { authorize } from "../actions/authorize.js";
import { decide } from "../actions/decide.js";
import { poll } from "../actions/poll.js";
import { redeem } from "../actions/redeem.js";
import { report } from "../actions/report.js";
import { review } from "../actions/review.js";
import { scope } from "../actions/scope.js";
import { apply } from "../admission/apply.js";
import { approve } from "../admission/approve.js";
import { counterSign } from "../admission/counter-sign.js";
import { requestOffer } from "../admission/issue.js";
import { respond } from "../admission/respond.js";
import { revoke } from "../admission/revoke.js";
import { status } from "../admission/status.js";
import { trial } from "../admission/trial.js";
import type { Command, Query } from "../gate/handler.js";
import { openSession } from "../gate/open-session.js";
import { TASKS, type TaskName, type TaskSpec } from "../protocol/catalogue.js";
import { discover } from "../protocol/discovery.js";
import { createRouter } from "../protocol/routing.js";
import { payloadCheck } from "../protocol/schemas.js";
import { delegate } from "../standing/delegate.js";
import { resume, suspend } from "../standing/suspend.js";
import { withdraw } from "../standing/withdraw.js";

export type Handler<Name extends TaskName = TaskName> = Command<Name, unknown> | Query<Name>;

const SERVED = Object.values(TASKS).map(({ type }) => type);

const HANDLERS: { [Name in TaskName]: Handler<Name> } = {
  ...{ apply, trial, respond, approve, requestOffer, counterSign, revoke, status },
  ...{ decide, review, redeem, authorize, report, scope, poll, delegate, withdraw, suspend, resume },
  openSession,
  discover: { answer: async ({ document, payload }) => discover(SERVED, document.type, payload.patterns) },
};

export interface Route extends TaskSpec {
  name: TaskName;
  handler: Handler;
  checkPayload(payload: unknown): void;
}

/** What serves a document of this type. Throws the framework's error when nothing does. */
export const routeFor: (type: string) => Route = createRouter(
  (Object.keys(TASKS) as TaskName[]).map((name) => ({
    ...TASKS[name],
    name,
    handler: HANDLERS[name] as Handler,
    checkPayload: payloadCheck(TASKS[name].schema),
  })),
);
