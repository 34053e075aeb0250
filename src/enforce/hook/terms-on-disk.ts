import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../crypto/digest.js";
import type { KeptTerms, Terms } from "../tools/kept-terms.js";

/** One file for each tool, since every hook event is a new process. A file that fails only costs a request. */
export class TermsOnDisk implements KeptTerms {
  constructor(private readonly folder: string) {}

  get(key: string): Terms | undefined {
    try {
      return JSON.parse(readFileSync(this.#file(key), "utf8"));
    } catch {
      return undefined;
    }
  }

  set(key: string, terms: Terms | undefined): void {
    try {
      if (!existsSync(this.folder)) mkdirSync(this.folder, { mode: 0o700 });
      if (terms) writeFileSync(this.#file(key), JSON.stringify(terms), { mode: 0o600 });
      else rmSync(this.#file(key), { force: true });
    } catch {
      // The next call asks the gate again.
    }
  }

  #file(key: string): string {
    return join(this.folder, `${digest(key)}.json`);
  }
}
