import express, { type Request, Router } from "express";
import { z } from "zod";
import { parseTimestamp } from "../../crypto/time.js";
import { OUTCOMES } from "../../policy/outcome.js";
import { viewAction } from "../../supervision/action.js";
import { listActivity } from "../../supervision/activity.js";
import { viewAgent } from "../../supervision/agent.js";
import { listAgents } from "../../supervision/agents.js";
import { viewApplication } from "../../supervision/application.js";
import { viewEscalation } from "../../supervision/escalation.js";
import { viewInsight } from "../../supervision/insight.js";
import { listLedger } from "../../supervision/ledger.js";
import { viewOverview } from "../../supervision/overview.js";
import { parseKey } from "../../supervision/paging.js";
import { listQueue } from "../../supervision/queue.js";
import { narrowedTo, type Viewer, viewerOf } from "../../supervision/viewer.js";
import { TOPICS } from "../../views/ledger.js";
import { DECISIONS, KINDS, PRESENT_STATES, STATES } from "../../views/queue.js";
import { enrol } from "../enrolment.js";
import { badRequest, HttpError, missing } from "../http.js";
import type { OpenGate } from "../open-gate.js";
import { consoleRoutes } from "./console.js";

const cursor = (name: string) =>
  z.string().refine(parseKey, `must be the ${name} of another page`).transform(parseKey).optional();
const time = z
  .string()
  .transform((text) => parseTimestamp(text))
  .pipe(z.number("must be a timestamp, such as 2026-01-31T09:30:00Z"))
  .optional();
/** PostgreSQL refuses to compare text with a NUL in it. */
const name = z
  .string()
  .max(300)
  .regex(/^[^\0]*$/, "must not hold a NUL")
  .optional();

const parameters = z.strictObject({
  state: z.enum([...STATES, "all"]).optional(),
  present: z.enum(PRESENT_STATES).optional(),
  widen: z.stringbool().optional(),
  kind: z.enum(KINDS).optional(),
  decided: z.enum(DECISIONS).optional(),
  policy: z.string().optional(),
  agent: name,
  operation: name,
  outcome: z.enum(OUTCOMES).optional(),
  topic: z.enum(TOPICS).optional(),
  expiring: z.stringbool().optional(),
  since: time,
  until: time,
  search: z.string().trim().max(300).optional(),
  after: cursor("next"),
  before: cursor("previous"),
  limit: z.coerce.number().int().min(1).max(100).default(25),
});

type Asked = z.output<typeof parameters> & { id: string; version: string };

/** By path under /supervisor/. What lies outside the supervisor's policies is undefined, as if it did not exist. */
const READS: Record<string, (viewer: Viewer, asked: Asked) => Promise<object | undefined>> = {
  overview: viewOverview,
  queue: (viewer, asked) => listQueue(narrowedTo(viewer, asked.policy), asked, asked),
  "applications/:id": (viewer, { id }) => viewApplication(viewer, id),
  "escalations/:id": (viewer, { id }) => viewEscalation(viewer, id),
  agents: (viewer, asked) => listAgents(narrowedTo(viewer, asked.policy), asked, asked),
  "agents/:id": (viewer, { id }) => viewAgent(viewer, id),
  activity: (viewer, asked) => listActivity(viewer, asked, asked),
  "actions/:id": (viewer, { id }) => viewAction(viewer, id),
  ledger: (viewer, asked) => listLedger(viewer, asked, asked),
  "insight/:id/:version": (viewer, { id, version }) => viewInsight(viewer, id, version),
};

/** What a supervisor reads. What they decide goes to /trust-tasks, signed. */
export function supervisorRoutes(gate: OpenGate): Router {
  const router = Router().use(consoleRoutes());
  for (const [path, read] of Object.entries(READS)) {
    router.get(`/supervisor/${path}`, async (request: Request<Record<string, string>>, response) => {
      response.set("cache-control", "no-store");
      const viewer = await authenticate(gate, request);
      const { id = "", version = "" } = request.params;
      const view = /^[!-~]*$/.test(id + version) && (await read(viewer, { ...parse(request.query), id, version }));
      if (!view) throw missing("record under your policies");
      response.json(view);
    });
  }
  return router.post("/supervisor/enrolment", express.json({ limit: "4kb" }), async (request, response) => {
    await enrol(gate, request.body);
    response.json({ enrolled: true });
  });
}

async function authenticate(gate: OpenGate, { headers }: Pick<Request, "headers">): Promise<Viewer> {
  const did = await gate.sessions.holderOf(headers.authorization);
  if (!did)
    throw new HttpError(401, "sessionRequired", "Open a session with the session/open task, and send its token.");
  const viewer = await viewerOf(gate, did);
  if (!viewer) throw new HttpError(403, "permissionDenied", "This key is not one of the gate's supervisors.");
  return viewer;
}

function parse(query: unknown): z.output<typeof parameters> {
  const { data, error } = parameters.safeParse(query);
  if (data) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw badRequest(`${path[0]?.toString() ?? "The query"}: ${message}.`);
}
