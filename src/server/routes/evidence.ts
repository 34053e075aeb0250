import { Router } from "express";
import type { OpenGate } from "../open-gate.js";

export function evidenceRoutes(_gate: OpenGate): Router {
  return Router();
}
