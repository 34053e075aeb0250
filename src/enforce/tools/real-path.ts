import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { posix } from "node:path";

/** Linux's own limits. */
const MAX_LINKS = 40;
const MAX_PATH_BYTES = 4096;
/** For all the paths of one call, which are resolved while other calls wait. */
const MAX_STEPS = 10_000;

type Entry = { link: string } | { path: string };

/**
 * Finds where paths lead from `root`, through symbolic links. Unlike `realpath`, it also answers for a file that does
 * not exist yet, and follows a link to one, since writing to that link would create it. One serves one call.
 */
export class PathResolver {
  #steps = 0;
  readonly #folders = new Map<string, Map<string, string[]>>();

  constructor(private readonly root: string) {}

  resolve(path: string): string {
    if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw failure("ENAMETOOLONG");
    const left = (posix.isAbsolute(path) ? path : `${this.root}/${path}`).split("/");
    let reached = "/";
    let links = 0;
    for (let name = left.shift(); name !== undefined; name = left.shift()) {
      if (++this.#steps > MAX_STEPS) throw failure(`the call's paths have over ${MAX_STEPS} parts`);
      const next = posix.join(reached, name);
      const entry = entryAt(next) ?? this.#equivalentOf(reached, name) ?? { path: next };
      if ("path" in entry) reached = entry.path;
      else if (++links > MAX_LINKS) throw failure("ELOOP");
      else {
        if (posix.isAbsolute(entry.link)) reached = "/";
        left.unshift(...entry.link.split("/"));
      }
    }
    // Claude Code, for one, trims a path, and would open another file than the one that was judged.
    if (reached !== reached.trim()) throw failure("it ends in white space");
    return reached;
  }

  /** The official filesystem server, for one, opens a name that is the same in Unicode's NFC when the exact one is absent. */
  #equivalentOf(folder: string, name: string): Entry | undefined {
    const names = this.#folders.get(folder) ?? namesIn(folder);
    this.#folders.set(folder, names);
    const [equivalent, another] = names.get(name.normalize()) ?? [];
    if (another) throw failure("two files have equivalent names");
    return equivalent === undefined ? undefined : entryAt(posix.join(folder, equivalent));
  }
}

function entryAt(path: string): Entry | undefined {
  try {
    // Strictly decoded: the link would lead elsewhere than a name with its bad bytes replaced.
    return { link: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readlinkSync(path, "buffer")) };
  } catch (error) {
    // It exists, and is no link. A disk that ignores letter case gives its true spelling.
    if ((error as NodeJS.ErrnoException).code === "EINVAL") return { path: realpathSync.native(path) };
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** A folder's entries, by their names in NFC. */
function namesIn(folder: string): Map<string, string[]> {
  const names = new Map<string, string[]>();
  try {
    for (const name of readdirSync(folder)) names.set(name.normalize(), [...(names.get(name.normalize()) ?? []), name]);
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
  return names;
}

const isAbsent = (error: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "");

const failure = (code: string): Error => Object.assign(new Error(code), { code });
