import { base64 } from "@scure/base";
import type { Witnessed } from "../../evidence/witnessed.js";
import { consistencyProof } from "../../ledger/tree.js";
import type { WitnessRow } from "../../store/schema.js";
import type { Sql } from "../../store/sql.js";
import { nameOf, type Witness } from "./settings.js";

// What the listed witnesses last said. A witness that gate.yaml no longer lists counts for nothing.

export const lastAnswerOf = (sql: Sql, { key }: Witness): Promise<WitnessRow | undefined> =>
  sql.find("witnesses", { verifier_key: key });

async function lastAnswers(sql: Sql, witnesses: readonly Witness[]): Promise<WitnessRow[]> {
  const rows = await Promise.all(witnesses.map((witness) => lastAnswerOf(sql, witness)));
  return rows.filter((row) => row !== undefined);
}

export async function objectionAmong(sql: Sql, witnesses: readonly Witness[]): Promise<string | undefined> {
  return (await lastAnswers(sql, witnesses)).find(({ objection }) => objection)?.objection ?? undefined;
}

/** How many entries each witness has co-signed, by its name. */
export function cosignedSizes(sql: Sql, witnesses: readonly Witness[]): Promise<{ witness: string; size: number }[]> {
  return Promise.all(
    witnesses.map(async (each) => ({ witness: nameOf(each), size: (await lastAnswerOf(sql, each))?.size ?? 0 })),
  );
}

/** Each witness's newest checkpoint, with the proof that ties it to the tree of the first `size` entries. */
export async function witnessedBeside(sql: Sql, witnesses: readonly Witness[], size: number): Promise<Witnessed[]> {
  const witnessed: Witnessed[] = [];
  for (const row of await lastAnswers(sql, witnesses)) {
    if (row.checkpoint === null) continue;
    const proof = await consistencyProof(sql, Math.min(row.size, size), Math.max(row.size, size));
    witnessed.push({ checkpoint: row.checkpoint, consistency: proof.map(base64.encode) });
  }
  return witnessed;
}
