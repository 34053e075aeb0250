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

export function identifierIn(search = ""): Identifier | undefined {
  // Lists show a key without its method, and with its middle left out.
  const from = search.replace(/^(?=z6Mk|zDna)/, "did:key:").replace(/….*/, "");
  const [of] = FORMS.find(([, form]) => form.test(from)) ?? [];
  // Whatever the database's collation, a run of "z" sorts after the letters and digits that could follow.
  return of && { of, from, to: from + "z".repeat(64) };
}

export function mentions(search: string | undefined, texts: (string | undefined)[]): boolean {
  const words = search?.toLowerCase().split(/\s+/) ?? [];
  const text = texts.join("\n").toLowerCase();
  return words.every((word) => text.includes(word));
}
