import { report } from "../../../actions/report.js";
import type { JsonObject } from "../../../crypto/json.js";
import type { Gate } from "../../../gate/gate.js";
import type { Request } from "../../../gate/handler.js";
import type { Transaction } from "../../../ledger/ledger.js";
import { TASKS } from "../../../protocol/catalogue.js";
import { TaskError } from "../../../protocol/errors.js";
import type { ReportResponse } from "../../../protocol/payloads.js";
import { payloadCheck } from "../../../protocol/schemas.js";
import { evaluationOf } from "../../../signals/record.js";
import type { Caller } from "./caller.js";

const checkReport = payloadCheck(TASKS.report.schema);

/** `action/report` for a gateway that cannot sign, under the same rules. */
export async function recordReport(gate: Gate, { did, key }: Caller, payload: JsonObject): Promise<ReportResponse> {
  checkReport(payload);
  const write = await report.prepare({ sender: did, payload } as unknown as Request<"report">, gate);
  const result = await gate.ledger.write((transaction) => {
    // No signed request lies beside the entry, so the entry says on what word it was made.
    const evaluation = evaluationOf(gate.did, transaction.now, [key]);
    const record: Transaction["record"] = (kind, facts, detail) =>
      transaction.record(kind, facts, { ...detail, evaluation });
    return write({ ...transaction, record });
  });
  if (result instanceof TaskError) throw result;
  return result;
}
