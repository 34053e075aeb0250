import { CompiledQuery } from "kysely";
import type { KeyHistory } from "../../crypto/key-history.js";
import type { EntryKind } from "../../evidence/entries.js";
import { TASKS, type TaskName } from "../../protocol/catalogue.js";
import type { TaskDocument } from "../../protocol/document.js";
import { parseTypeUri } from "../../protocol/type-uri.js";
import { guarded } from "../../store/snapshot.js";
import type { Sql } from "../../store/sql.js";
import { LedgerFault, requestOf, type StoredRecord } from "../records.js";
import type { EntryAudit } from "./causes.js";
import { problemWithKeptProof } from "./kept-proof.js";

/** Checks that whoever an entry says asked for it really did: of this gate, and for this. */
export class RequestAudit {
  private constructor(
    private readonly keys: KeyHistory,
    /** The scratch database, which holds the state before the entry in hand. */
    private readonly state: Sql,
  ) {}

  static async open(keys: KeyHistory, state: Sql): Promise<RequestAudit> {
    await state.db.executeQuery(CompiledQuery.raw("create table used_requests (digest primary key) without rowid"));
    return new RequestAudit(keys, state);
  }

  async check(record: StoredRecord, audit: EntryAudit<EntryKind>): Promise<void> {
    const problem = await this.#problemWith(record, audit);
    if (problem) throw new LedgerFault(problem, record.entry.index);
  }

  async #problemWith(record: StoredRecord, audit: EntryAudit<EntryKind>): Promise<string | undefined> {
    const request = requestOf<never>(record);
    if (!request)
      return audit.needsNoRequest?.(record) ? undefined : "it has no signed request, and its kind needs one";
    const cause = audit.causes(record).find(({ task }) => isOfTask(request, task));
    if (!cause) return "its kept request is of another task";
    if (!this.keys.has(request.recipient)) return "its kept request is addressed to another gate";
    if (request.issuer !== (cause.from ?? request.issuer)) return "its kept request is from someone else";
    if (!(await cause.matches(request.payload, this.state))) return "its kept request asks for something else";
    return (await this.#problemWithProof(request)) ?? (audit.oncePerRequest && (await this.#problemWithReuse(record)));
  }

  async #problemWithProof(request: TaskDocument<unknown>): Promise<string | undefined> {
    const problem = await problemWithKeptProof(request, request.proof, { signer: request.issuer ?? "" });
    return problem === undefined ? undefined : `its kept request is not signed by its issuer: ${problem}`;
  }

  async #problemWithReuse({ detail }: StoredRecord): Promise<string | undefined> {
    const use = CompiledQuery.raw("insert or ignore into used_requests values (unhex(?))", [detail.request]);
    const { numAffectedRows } = await guarded(this.state.db.executeQuery(use));
    return numAffectedRows ? undefined : "its kept request had already taken effect";
  }
}

/** In any version, since the ledger outlives them. */
function isOfTask({ type }: TaskDocument<unknown>, task: TaskName): boolean {
  if (type === TASKS[task].type) return true;
  const [given, served] = [type, TASKS[task].type].map(parseTypeUri);
  return given?.task === served?.task && given?.isResponse === served?.isResponse;
}
