import { readlinkSync, realpathSync } from "node:fs";
import { posix } from "node:path";

/** Linux's own limits. */
const MAX_LINKS = 40;
const MAX_PATH_BYTES = 4096;

/**
 * Where a path leads from `root`, through symbolic links. Unlike `realpath`, it also answers for a file that does not
 * exist yet, and follows a link to one, since writing to that link would create it.
 */
export function realPath(root: string, path: string): string {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) throw failure("ENAMETOOLONG");
  const left = (posix.isAbsolute(path) ? path : `${root}/${path}`).split("/");
  let reached = "/";
  let links = 0;
  for (let name = left.shift(); name !== undefined; name = left.shift()) {
    const next = posix.join(reached, name);
    const entry = entryAt(next);
    if ("path" in entry) reached = entry.path;
    else if (++links > MAX_LINKS) throw failure("ELOOP");
    else {
      if (posix.isAbsolute(entry.link)) reached = "/";
      left.unshift(...entry.link.split("/"));
    }
  }
  return reached;
}

function entryAt(path: string): { link: string } | { path: string } {
  try {
    // Strictly decoded: the link would lead elsewhere than a name with its bad bytes replaced.
    return { link: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readlinkSync(path, "buffer")) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // It exists, and is no link. A disk that ignores letter case gives its true spelling.
    if (code === "EINVAL") return { path: realpathSync.native(path) };
    if (code === "ENOENT" || code === "ENOTDIR") return { path };
    throw error;
  }
}

const failure = (code: string): Error => Object.assign(new Error(code), { code });
