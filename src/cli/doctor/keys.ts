import { existsSync, readdirSync } from "node:fs";
import { dirname } from "node:path";
import { readKeyFile } from "../../crypto/key-file.js";
import type { KeyHistory } from "../../crypto/key-history.js";
import { timestamp } from "../../crypto/time.js";
import { issuerOfList, readKeyTerms } from "../../gate/key-terms.js";
import { pathsOf } from "../../server/home.js";
import { readRetired, shelvedPath } from "../../server/key-files.js";
import { prepared, type Sql } from "../../store/sql.js";
import { error, type Note, ok, warning } from "./finding.js";

export async function keyNotes(sql: Sql, home: string, keys: KeyHistory, now: number): Promise<Note[]> {
  return [...(await rotationNotes(home, keys)), ...(await retiredNotes(sql, home, keys, now))];
}

async function rotationNotes(home: string, { current }: KeyHistory): Promise<Note[]> {
  const { gateKey } = pathsOf(home);
  const incoming = shelvedPath(home, "incoming", current);
  if (existsSync(incoming)) return [warning("a key rotation was cut short; the next start finishes it")];
  if (existsSync(gateKey) && (await readKeyFile(gateKey)).did !== current)
    return [error(`${gateKey} is a retired key; put ${current} there`)];
  const folder = dirname(incoming);
  return existsSync(folder) && readdirSync(folder).length > 0
    ? [warning(`a key rotation did not take effect, and left its key in ${folder}; delete that`)]
    : [];
}

const lastExpiries = prepared((db) =>
  db
    .selectFrom("credentials")
    .select(({ fn }) => ["status_list", fn.max("valid_until").as("until")])
    .groupBy("status_list"),
);

/** A retired key signs the status lists of the credentials that it issued, until the last of them expires. */
async function retiredNotes(sql: Sql, home: string, keys: KeyHistory, now: number): Promise<Note[]> {
  const retired = keys.dids.slice(0, -1);
  if (retired.length === 0) return [];
  const [terms, lists] = [await readKeyTerms(sql, keys), await sql.all(lastExpiries, {})];
  const notes: Note[] = [];
  for (const did of retired) {
    const own = lists.filter(({ status_list }) => issuerOfList(terms, status_list) === did);
    const until = Math.max(0, ...own.map((list) => Number(list.until)));
    const [path, isHeld] = [shelvedPath(home, "retired", did), await readRetired(home, did)];
    if (until > now && isHeld) notes.push(ok(`${path} signs status lists until ${timestamp(until)}`));
    else if (isHeld) notes.push(ok(`${path} has no unexpired credentials, so you may delete it`));
    else if (until > now) notes.push(warning(`${path} is missing, so stock verifiers refuse its credentials' status`));
  }
  return notes;
}
