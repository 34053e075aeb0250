export interface TypeUri {
  /** The type without its fragment. */
  bare: string;
  /** The type without its version: what all versions of one task share. */
  task: string;
  slug: string;
  version: string;
  isResponse: boolean;
}

const MAX_LENGTH = 512;
const URL_FORM = /^((?:https:\/\/|did:)(?:[\w.~:@!$&'()*+,;=/-]|%[0-9a-fA-F]{2})+?\/spec\/(.+))\/([^/]+)$/;
const URN_FORM = /^(urn:[a-zA-Z0-9][a-zA-Z0-9-]+:[\w.~:@-]+?:spec:([^/]+)):([^:]+)$/;
const SLUG = /^[a-z][a-z0-9]*(-[a-z0-9]+)*(\/[a-z][a-z0-9]*(-[a-z0-9]+)*)*$/;
const VERSION = /^(0|[1-9]\d*)\.(0|[1-9]\d*)$/;
const NOT_TASKS = /^https:\/\/trusttasks\.org\/(binding|ceremony)\//;

/** Undefined when the text is not a Trust Task type. */
export function parseTypeUri(type: unknown): TypeUri | undefined {
  if (typeof type !== "string" || type.length > MAX_LENGTH || NOT_TASKS.test(type)) return undefined;
  const bare = type.replace(/#(request|response)$/, "");
  const [, task, path = "", version = ""] = URL_FORM.exec(bare) ?? URN_FORM.exec(bare) ?? [];
  const slug = bare.startsWith("urn:") ? path.replaceAll(":", "/") : path;
  if (!task || !SLUG.test(slug) || !VERSION.test(version)) return undefined;
  return { bare, task, slug, version, isResponse: type.endsWith("#response") };
}
