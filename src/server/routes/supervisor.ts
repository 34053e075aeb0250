import { Router } from "express";
import type { OpenGate } from "../open-gate.js";

export function supervisorRoutes(_gate: OpenGate): Router {
  return Router();
}
