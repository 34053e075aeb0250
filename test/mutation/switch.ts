/** What instrumented code calls, as the global `__mutant`. */
export class MutantSwitch {
  /** The mutants that would have changed a value. A test that changes none for a mutant cannot kill it. */
  reached = new Set();

  /** With no id, the code runs as it is written. */
  constructor(private readonly active?: string) {}

  force(id, forced, value) {
    if (Boolean(value) === forced) return value;
    this.reached.add(id);
    return id === this.active ? forced : value;
  }

  /** A shifted comparison differs only where its two sides are equal. */
  shift(id, includesEqual, compare, a, b) {
    return a === b ? this.force(id, !includesEqual, includesEqual) : compare(a, b);
  }
}
