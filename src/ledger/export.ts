import { equalBytes } from "@noble/curves/utils.js";
import { z } from "zod";
import { canonicalJson, JsonError, MAX_JSON_DEPTH, parseJson } from "../crypto/json.js";
import { sha256Hex } from "../crypto/sha256.js";
import type { Entry } from "../evidence/entries.js";
import type { Sql } from "../store/sql.js";
import { RebuiltState } from "./audit/state.js";
import { type AuditOptions, type AuditReport, unsound } from "./audit.js";
import { departure, readHead, savedTree, signedTree } from "./checkpoints.js";
import { checkHoldsSeen, openKeys, readKeys } from "./keys.js";
import { LedgerFault, openRecord } from "./records.js";
import { Chain, walkLedger } from "./walk.js";

// JSON Lines: a header with the checkpoint and any key history, then one line for each entry that it signs.

const FORMAT = "admission-gate/ledger/1";

const object = z.custom<object>((value) => typeof value === "object" && value !== null);
const headerLine = z.strictObject({
  format: z.literal(FORMAT),
  private: z.boolean(),
  checkpoint: z.string(),
  keyHistory: z.array(object).optional(),
});
const publicLine = z.strictObject({ entry: object });
const privateLine = publicLine.extend({ detail: object, request: object.nullable() });

/** The text is not an export at all, so there is nothing to judge. */
export class NotAnExport extends Error {
  readonly code = "invalidFile";
}

export interface ExportOptions extends Omit<AuditOptions, "since" | "keyHistory" | "rules"> {
  /** Adds what lies beside each entry: answers, notes, and each policy's questions and salt. */
  private: boolean;
}

/** Yields the export in pieces, checking the ledger as it goes. `sql` must be one snapshot. */
export async function* exportLedger(sql: Sql, options: ExportOptions): AsyncGenerator<string> {
  const head = await readHead(sql);
  const keys = await readKeys(sql, options.gate);
  const signed = await signedTree(head.checkpoint, keys);
  const keyHistory = keys.changes.length > 0 ? keys.changes : undefined;
  yield `${JSON.stringify({ format: FORMAT, private: options.private, checkpoint: head.checkpoint, keyHistory })}\n`;
  let done = 0;
  for await (const records of walkLedger(sql, head, signed, new Chain(keys))) {
    const lines = records.map(({ text, detail }) => {
      const beside = options.private ? `,"detail":${JSON.stringify(detail)},"request":${text.request}` : "";
      return `{"entry":${text.entry}${beside}}\n`;
    });
    yield lines.join("");
    done += records.length;
    options.onProgress?.(done, signed.size);
  }
}

export interface ExportReport extends AuditReport {
  /** Whether details and signed requests were there to be checked. */
  private: boolean;
}

/** Verifies an export with nothing but the gate's DID. */
export async function verifyExport(lines: AsyncGenerator<string>, options: AuditOptions): Promise<ExportReport> {
  const header = parseLine((await lines.next()).value ?? "", headerLine);
  if (typeof header === "string") throw new NotAnExport("the first line is not that of a ledger export");
  let state: RebuiltState | undefined;
  let size = 0;
  try {
    const keys = await openKeys(header.keyHistory ?? [], options.gate);
    checkHoldsSeen(keys, options.keyHistory);
    if (header.private) state = await RebuiltState.open(keys, options.rules);
    const signed = await signedTree(header.checkpoint, keys);
    const saved = options.since === undefined ? undefined : await savedTree(options.since, keys);
    size = signed.size;
    const chain = new Chain(keys);
    let extendsSaved = !saved?.size;
    for await (const line of lines) {
      await (state ? appendPrivate(chain, state, line) : appendPublic(chain, line));
      if (chain.size === saved?.size) extendsSaved = equalBytes(chain.frontier.head().root, saved.root);
      options.onProgress?.(chain.size, size);
    }
    chain.checkIs(signed);
    if (saved && !extendsSaved) throw departure(signed, saved);
    return { sound: true, size, private: header.private };
  } catch (error) {
    return { ...unsound(error, size), private: header.private };
  } finally {
    await state?.close();
  }
}

function appendPublic(chain: Chain, line: string): void {
  const { entry } = entryLine(line, publicLine, chain.size);
  const leaf = canonicalJson(entry);
  chain.append({ entry: entry as Entry, digest: sha256Hex(leaf) }, leaf);
}

function appendPrivate(chain: Chain, state: RebuiltState, line: string): Promise<void> {
  const { entry, detail, request } = entryLine(line, privateLine, chain.size);
  const leaf = canonicalJson(entry);
  const beside = { detail: canonicalJson(detail), request: request && canonicalJson(request) };
  const record = openRecord({ position: chain.size, digest: sha256Hex(leaf), entry: leaf, ...beside });
  chain.append(record, leaf);
  return state.apply(record);
}

function entryLine<Line extends object>(line: string, shape: z.ZodType<Line>, position: number): Line {
  const parsed = parseLine(line, shape);
  if (typeof parsed === "string") throw new LedgerFault(`its line cannot be read: ${parsed}`, position);
  return parsed;
}

/** The line's value, or what is wrong with it. */
function parseLine<Line extends object>(line: string, shape: z.ZodType<Line>): Line | string {
  try {
    // A line wraps a submission or a request, which may itself be as deep as is allowed.
    return shape.safeParse(parseJson(line, 2 * MAX_JSON_DEPTH)).data ?? "it does not have an entry's members";
  } catch (error) {
    if (error instanceof JsonError) return error.message;
    throw error;
  }
}
