import { existsSync } from "node:fs";
import { open, realpath, rename, rm, stat } from "node:fs/promises";
import { type Document, isMap, isSeq, parseDocument, type YAMLSeq } from "yaml";
import { type Party, settingsSchema } from "../gate/settings.js";
import { readTextFile } from "../policy/text-file.js";
import { HomeError, pathsOf, readSettings } from "./home.js";

/** Lists a supervisor in gate.yaml. For one who is listed already, it sets what is given and keeps the rest. */
export function addSupervisor(home: string, party: Party): Promise<Party[]> {
  return editSupervisors(home, (list, listed, document) => {
    const existing = list.items[listed.findIndex(({ did }) => did === party.did)];
    if (!isMap(existing)) return list.add(document.createNode(party, { flow: true }));
    for (const [key, value] of Object.entries(party)) if (value !== undefined) existing.set(key, value);
  });
}

export function removeSupervisor(home: string, did: string): Promise<Party[]> {
  return editSupervisors(home, (list, listed) => {
    const index = listed.findIndex((party) => party.did === did);
    if (index < 0) throw new HomeError(`${did} is not a supervisor; see who is with: admission-gate supervisor list`);
    list.delete(index);
  });
}

type Edit = (list: YAMLSeq, listed: Party[], document: Document) => void;

/** As git does, it writes to a lock file and renames that: no reader sees half a file, and no edit undoes another. */
async function editSupervisors(home: string, edit: Edit): Promise<Party[]> {
  const { settings } = pathsOf(home);
  const exists = existsSync(settings);
  const file = exists ? await realpath(settings) : settings;
  const lockFile = `${file}.lock`;
  const lock = await open(lockFile, "wx", exists ? (await stat(file)).mode : 0o644).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === "EEXIST"
        ? new HomeError(`${file} is being changed; try again, or remove ${lockFile} if it stays`)
        : error;
    },
  );
  try {
    const listed = (await readSettings(home)).supervisors;
    const document: Document = parseDocument(existsSync(file) ? await readTextFile(file) : "");
    edit(listIn(document), listed, document);
    const supervisors = checked(document);
    await lock.writeFile(document.toString({ lineWidth: 0 }));
    await lock.sync();
    await rename(lockFile, file);
    return supervisors;
  } catch (error) {
    await rm(lockFile, { force: true });
    throw error;
  } finally {
    await lock.close();
  }
}

function listIn(document: Document): YAMLSeq {
  const found = document.get("supervisors", true) as { comment?: string; commentBefore?: string } | undefined;
  if (isSeq(found)) return Object.assign(found, { flow: false });
  const list = Object.assign(document.createNode([]) as YAMLSeq, {
    commentBefore: found?.comment ?? found?.commentBefore,
  });
  document.set("supervisors", list);
  return list;
}

function checked(document: Document): Party[] {
  const { data, error } = settingsSchema.safeParse({ supervisors: document.toJS().supervisors });
  if (data) return data.supervisors;
  throw new HomeError(`the supervisor's ${String(error.issues[0]?.path[2])} ${error.issues[0]?.message}`);
}
