import { afterAll, vi } from "vitest";
import { cleanUp } from "./cleanup.js";

// Runs before each test file. Files share a process, so each must leave it as it found it.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  return cleanUp();
});
