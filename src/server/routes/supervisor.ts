import express, { type Request, type RequestHandler, Router } from "express";
import { z } from "zod";
import { viewApplication } from "../../supervision/application.js";
import { viewEscalation } from "../../supervision/escalation.js";
import { parseKey } from "../../supervision/paging.js";
import { listQueue } from "../../supervision/queue.js";
import { narrowedTo, type Viewer, viewerOf } from "../../supervision/viewer.js";
import { KINDS, STATES } from "../../views/queue.js";
import { enrol } from "../enrolment.js";
import { badRequest, HttpError, missing } from "../http.js";
import type { OpenGate } from "../open-gate.js";

const parameters = z.strictObject({
  state: z.enum([...STATES, "all"]).optional(),
  kind: z.enum(KINDS).optional(),
  policy: z.string().optional(),
  search: z.string().trim().max(300).optional(),
  after: z.string().refine(parseKey, "must be the next of an earlier page").transform(parseKey).optional(),
  limit: z.coerce.number().int().min(1).max(100).default(25),
});

type Read = (viewer: Viewer, query: z.output<typeof parameters> & { id: string }) => Promise<object | undefined>;

/** What a supervisor reads. What they decide goes to /trust-tasks, signed. */
export function supervisorRoutes(gate: OpenGate): Router {
  /** What lies outside the supervisor's policies is answered as if it did not exist. */
  const serve =
    (what: string, read: Read): RequestHandler<{ id?: string }> =>
    async (request, response) => {
      response.set("cache-control", "no-store");
      const viewer = await authenticate(gate, request);
      const query = parse(request.query);
      const { id = "" } = request.params;
      const view = /^[!-~]*$/.test(id) && (await read(narrowedTo(viewer, query.policy), { ...query, id }));
      if (!view) throw missing(`${what} under your policies`);
      response.json(view);
    };

  return Router()
    .get(
      "/supervisor/queue",
      serve("queue", (viewer, query) => listQueue(viewer, query, query)),
    )
    .get(
      "/supervisor/applications/:id",
      serve("application", (viewer, { id }) => viewApplication(viewer, id)),
    )
    .get(
      "/supervisor/escalations/:id",
      serve("escalation", (viewer, { id }) => viewEscalation(viewer, id)),
    )
    .post("/supervisor/enrolment", express.json({ limit: "4kb" }), async (request, response) => {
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
