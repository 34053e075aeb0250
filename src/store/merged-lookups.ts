import { type Expression, sql as raw } from "kysely";
import { type Prepared, prepared } from "./statement.js";

/** The arguments of a look-up. */
export type Keys = Record<string, string | number>;

type Run = <Args extends object, Row>(statement: Prepared<Args, Row>, args: Args) => Promise<Row[]>;
type Numbered = { lookup_number: number };
type Merged = Prepared<Record<string, unknown[]>, Numbered>;

const mergedForms = new WeakMap<object, Merged>();

/** Runs `statement` once for each set of keys. `offset 0` keeps the planner to one index search for each. */
function mergedForm(statement: Prepared<Keys, unknown>, sample: Keys): Merged {
  const names = Object.keys(sample);
  const merged: Merged =
    mergedForms.get(statement) ??
    prepared((db, lists) => {
      const arrays = names.map(
        (name) => raw`${lists[name]}::${raw.raw(typeof sample[name] === "string" ? "text" : "bigint")}[]`,
      );
      const keys = Object.fromEntries(names.map((name) => [name, raw.id("wanted", name)]));
      const one = statement.build(db, keys as unknown as Keys, "postgres") as unknown as Expression<unknown>;
      const rows = raw<Numbered>`(
        select wanted.lookup_number, found.*
        from unnest(${raw.join(arrays)}) with ordinality as wanted(${raw.join(names.map((name) => raw.id(name)))}, lookup_number),
          lateral (select * from ${one} as one offset 0) as found
      )`;
      return db.selectFrom(rows.as("merged")).selectAll();
    });
  mergedForms.set(statement, merged);
  return merged;
}

/** On PostgreSQL, the look-ups of one statement that are asked for in the same turn share one round trip. */
export class MergedLookups {
  readonly #waiting = new Map<object, { wanted: Keys[]; found: Promise<unknown[][]> }>();

  constructor(private readonly run: Run) {}

  async lookUp<Args extends Keys, Row>(statement: Prepared<Args, Row>, keys: Args): Promise<Row[]> {
    // PostgreSQL refuses text that holds a NUL, and that must fail nobody else's look-up.
    if (Object.values(keys).some((key) => String(key).includes("\0"))) return this.run(statement, keys);
    const group = this.#waiting.get(statement) ?? this.#open(statement as Prepared<Keys, unknown>);
    const place = group.wanted.push(keys) - 1;
    return (await group.found)[place] as Row[];
  }

  #open(statement: Prepared<Keys, unknown>): { wanted: Keys[]; found: Promise<unknown[][]> } {
    const wanted: Keys[] = [];
    const found = new Promise(setImmediate).then(() => {
      this.#waiting.delete(statement);
      return this.#fetch(statement, wanted);
    });
    this.#waiting.set(statement, { wanted, found });
    return { wanted, found };
  }

  async #fetch(statement: Prepared<Keys, unknown>, wanted: Keys[]): Promise<unknown[][]> {
    const [first] = wanted as [Keys];
    if (wanted.length === 1) return [await this.run(statement, first)];
    const lists = Object.fromEntries(Object.keys(first).map((name) => [name, wanted.map((keys) => keys[name])]));
    const found = wanted.map((): unknown[] => []);
    for (const { lookup_number, ...row } of await this.run(mergedForm(statement, first), lists))
      found[lookup_number - 1]?.push(row);
    return found;
  }
}
