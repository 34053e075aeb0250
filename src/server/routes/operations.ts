import { Router } from "express";
import type { OpenGate } from "../open-gate.js";

export function operationsRoutes({ ledger }: OpenGate): Router {
  return Router()
    .get("/healthz", (_request, response) => {
      response.json({ status: "ok" });
    })
    .get("/readyz", async (_request, response) => {
      const { fault } = await ledger.head();
      response.status(fault ? 503 : 200).json({ ready: !fault });
    });
}
