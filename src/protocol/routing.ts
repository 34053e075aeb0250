import { malformed, TaskError } from "./errors.js";
import { parseTypeUri, type TypeUri } from "./type-uri.js";

export interface Routable {
  /** The newest version served. Lower minors are served with it. */
  type: string;
}

const keyOf = ({ task, isResponse }: TypeUri): string => (isResponse ? `${task}#response` : task);

/** Maps a document's type to its handler. */
export function createRouter<Route extends Routable>(routes: readonly Route[]): (type: string) => Route {
  const byType = new Map(routes.map((route) => [route.type, route]));
  const byTask = new Map(routes.map((route) => [keyOf(typeOf(route.type)), route]));
  return (type) => {
    const exact = byType.get(type);
    if (exact) return exact;
    const asked = typeOf(type);
    const route = byTask.get(keyOf(asked));
    if (!route) throw new TaskError("unsupportedType", "That task is not served here. Discovery lists those that are.");
    const { version } = typeOf(route.type);
    if (!covers(version, asked.version)) throw new TaskError("unsupportedVersion", `Send version ${version}.`);
    return route;
  };
}

export function typeOf(type: string): TypeUri {
  const parsed = parseTypeUri(type);
  if (!parsed) throw malformed('"type" must be a Trust Task type URI.');
  return parsed;
}

function covers(served: string, asked: string): boolean {
  const [[major, minor], [askedMajor, askedMinor]] = [served.split("."), asked.split(".")];
  return major === askedMajor && Number(askedMinor) <= Number(minor);
}
