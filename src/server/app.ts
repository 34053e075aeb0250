import express, { type Express } from "express";
import helmet from "helmet";
import { handleFailure, notFound } from "./http.js";
import { limitRequests } from "./limits/middleware.js";
import type { OpenGate } from "./open-gate.js";
import { authzenRoutes } from "./routes/authzen.js";
import { evidenceRoutes } from "./routes/evidence.js";
import { ledgerRoutes } from "./routes/ledger.js";
import { operationsRoutes, probeRoutes } from "./routes/operations.js";
import { publishedRoutes } from "./routes/published.js";
import { supervisorRoutes } from "./routes/supervisor.js";
import { serveTrustTasks } from "./routes/trust-tasks.js";

export function createApp(gate: OpenGate): Express {
  const app = express().disable("x-powered-by").disable("etag");
  // First, and without the headers that only matter to a page: nearly every request is one of these.
  app.all("/trust-tasks", serveTrustTasks(gate));
  app.use(helmet());
  app.use(probeRoutes(gate), limitRequests(gate), operationsRoutes(gate));
  app.use(publishedRoutes(gate), ledgerRoutes(gate), evidenceRoutes(gate), authzenRoutes(gate), supervisorRoutes(gate));
  app.use(notFound, handleFailure(gate));
  return app;
}
