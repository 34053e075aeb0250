import { sha256 } from "../crypto/sha256.js";

/** Choices that follow from a seed: one hash, then sfc32. An auditor with the seed gets the same ones. */
export class SeededRandom {
  #a: number;
  #b: number;
  #c: number;
  #counter: number;

  constructor(...seed: (string | number)[]) {
    const hash = sha256(JSON.stringify(seed));
    const words = new DataView(hash.buffer, hash.byteOffset);
    this.#a = words.getInt32(0);
    this.#b = words.getInt32(4);
    this.#c = words.getInt32(8);
    this.#counter = words.getInt32(12);
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    const output = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + output) | 0;
    return Math.floor(((output >>> 0) / 2 ** 32) * limit);
  }

  /** The list must not be empty. */
  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const order = [...items];
    for (let last = order.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [order[last], order[other]] = [order[other] as Item, order[last] as Item];
    }
    return order;
  }
}
