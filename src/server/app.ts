import type { RequestListener } from "node:http";
import express from "express";
import helmet from "helmet";
import { notFound, sendFailure } from "./http.js";
import { limitRequests } from "./limits/middleware.js";
import type { OpenGate } from "./open-gate.js";
import { authzenDiscovery, authzenEndpoints } from "./routes/authzen.js";
import { evidenceRoutes } from "./routes/evidence.js";
import { ledgerRoutes } from "./routes/ledger.js";
import { operationsRoutes, probeRoutes } from "./routes/operations.js";
import { publishedRoutes } from "./routes/published.js";
import { supervisorRoutes } from "./routes/supervisor.js";
import { serveTrustTasks } from "./routes/trust-tasks.js";

export function createApp(gate: OpenGate): RequestListener {
  // Nearly every request is for one of these. They come first, and without the headers that only matter to a page.
  const posts = new Map([["/trust-tasks", serveTrustTasks(gate)], ...authzenEndpoints(gate)]);

  const app = express().disable("x-powered-by").disable("etag");
  app.all("/trust-tasks", ({ method }, response, next) =>
    method === "POST" ? next() : void response.writeHead(405, { allow: "POST" }).end(),
  );
  app.use([...posts].reduce((router, [path, endpoint]) => router.post(path, endpoint), express.Router()));
  app.use(helmet());
  app.use(probeRoutes(gate), limitRequests(gate), operationsRoutes(gate));
  app.use(
    publishedRoutes(gate),
    ledgerRoutes(gate),
    evidenceRoutes(gate),
    authzenDiscovery(gate),
    supervisorRoutes(gate),
  );
  const onFailure: express.ErrorRequestHandler = (failure, _request, response, _next) =>
    sendFailure(gate, response, failure);
  app.use(notFound, onFailure);

  // Passing through Express would add half to a decision's cost, so it sees these only under another spelling of the path.
  return (request, response) => {
    const endpoint = request.method === "POST" ? posts.get(request.url ?? "") : undefined;
    if (endpoint) endpoint(request, response).catch((failure) => sendFailure(gate, response, failure));
    else app(request, response);
  };
}
