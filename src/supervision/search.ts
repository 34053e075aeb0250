/** The identifiers that begin with `from`, as a range of an index. */
export interface Prefix {
  from: string;
  to: string;
}

/** Enough of an identifier to look it up. Anything less is searched for as text. */
export type Identifier = Prefix & { of: "application" | "decision" | "credential" | "agent" };

const FORMS: [Identifier["of"], RegExp][] = [
  ["application", /^app-[0-9a-z]{8,}$/],
  ["decision", /^dec-[0-9a-z]{8,}$/],
  ["credential", /^[0-9a-f]{64}$/],
  ["agent", /^did:(?!key:)\w+:[!-~]{4,}$|^did:key:\w{8,}$/],
];

/** As it is copied from JSON, a sentence or a link: without quotes, brackets, closing punctuation or the address. */
const unwrapped = (search: string): string =>
  search
    .replace(/^[\s"'`<([\p{Pi}„]+|[\s"'`>)\]\p{Pi}\p{Pf},.;]+$/gu, "")
    .replace(/^https?:\S*#\/\w+\/(\S+)$/, (_, id: string) => id.replaceAll("%3A", ":"));

/** An identifier, or what may be the beginning of one. */
export function prefixIn(search = ""): Identifier | undefined {
  // Lists show a key without its method, and with its middle left out.
  const bare = unwrapped(search)
    .replace(/^(?=z6Mk|zDna)/, "did:key:")
    .replace(/[…#].*/, "");
  // Letter case matters in a DID, and in none of the gate's own ids.
  const from = bare.startsWith("did:") ? bare : bare.toLowerCase();
  const [of] = FORMS.find(([, form]) => form.test(from)) ?? [];
  // Whatever the database's collation, a run of "z" sorts after the letters and digits that could follow.
  return of && { of, from, to: from + "z".repeat(64) };
}

/** Leaves out what could as well be a name, such as `app-deployer`. */
export function identifierIn(search?: string): Identifier | undefined {
  const prefix = prefixIn(search);
  return prefix && !/^(app|dec)-(?![0-9a-z]{8}[0-9a-f]{20}$)/.test(prefix.from) ? prefix : undefined;
}

export function mentions(search: string | undefined, texts: (string | undefined)[]): boolean {
  const words = unwrapped(search ?? "")
    .toLowerCase()
    .split(/\s+/);
  const text = texts.join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}
