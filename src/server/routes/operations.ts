import { setTimeout as sleep } from "node:timers/promises";
import { Router } from "express";
import { SECOND } from "../../crypto/time.js";
import { givenUpAmong } from "../../gate/notices/deliver.js";
import { hooksOf } from "../../gate/notices/hooks.js";
import { cosignedSizes } from "../../gate/witnesses/stored.js";
import { KeyRetired } from "../../ledger/heads.js";
import type { OpenGate } from "../open-gate.js";
import { describeApi } from "../openapi/document.js";

const PROBE_TIMEOUT = 2 * SECOND;

/** No limit applies to these: a flood must not get a healthy gate restarted. */
export function probeRoutes(gate: OpenGate): Router {
  return Router()
    .get("/healthz", (_request, response) => {
      response.set("cache-control", "no-store").json({ status: "ok" });
    })
    .get("/readyz", async (_request, response) => {
      const reason = await whyNotReady(gate);
      response
        .status(reason ? 503 : 200)
        .set("cache-control", "no-store")
        .json({ ready: !reason, reason });
    });
}

export function operationsRoutes(gate: OpenGate): Router {
  let api: string | undefined;
  return Router()
    .get("/metrics", async (_request, response) => {
      const hooks = hooksOf(gate.settings);
      const { ledger, settings } = gate;
      const reads = Promise.all([
        ledger.head(),
        givenUpAmong(ledger.sql, hooks),
        cosignedSizes(ledger.sql, settings.witnesses),
      ]);
      const [head, givenUp, cosigned] = (await inTime(gate, reads)) ?? [];
      if (cosigned) gate.metrics.showWitnesses(cosigned);
      if (givenUp) gate.metrics.showHooks(hooks, givenUp);
      const text = await gate.metrics.text(head);
      response.set({ "content-type": gate.metrics.registry.contentType, "cache-control": "no-store" }).end(text);
    })
    .get("/openapi.json", (_request, response) => {
      api ??= JSON.stringify(describeApi(gate.url));
      response.type("json").send(api);
    });
}

async function whyNotReady(gate: OpenGate): Promise<string | undefined> {
  if (gate.draining) return "draining";
  const reading = gate.ledger.head().catch((error: unknown) => {
    if (error instanceof KeyRetired) return error;
    throw error;
  });
  const head = await inTime(gate, reading);
  if (head instanceof KeyRetired) return "keyRetired";
  if (!head) return "databaseUnreachable";
  if (head.fault) return "ledgerFault";
  return gate.ledger.isWriterStuck ? "writerStuck" : undefined;
}

async function inTime<Result>({ log }: OpenGate, reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await Promise.race([reading, sleep(PROBE_TIMEOUT, undefined, { ref: false })]);
  } catch (error) {
    log.error({ why: (error as Error).message }, "the ledger cannot be read");
    return undefined;
  }
}
