import { randomBytes } from "node:crypto";
import { type FileHandle, open, rm, statfs } from "node:fs/promises";
import { draftOf } from "./files.js";

const MIB = 1024 * 1024;
export const RESERVE_BYTES = 8 * MIB;

/** Random, since a file system that compresses gives zeros no space. */
let filler: Buffer | undefined;

/**
 * Disk space that is held back beside the ledger, so that urgent writes still fit when something else fills the disk.
 * The file has no name, so the system frees it however the process ends.
 */
export class DiskReserve {
  #held = 0;

  private constructor(
    private readonly file: FileHandle,
    private readonly size: number,
  ) {}

  static async beside(ledgerPath: string): Promise<DiskReserve> {
    const { blocks, bsize } = await statfs(ledgerPath);
    const path = draftOf(ledgerPath);
    const file = await open(path, "wx", 0o600);
    await rm(path);
    const reserve = new DiskReserve(file, Math.min(RESERVE_BYTES, Math.floor((blocks * bsize) / 8)));
    await reserve.refill();
    return reserve;
  }

  /** Takes back what was released, as far as there is room. False while some is still missing. */
  async refill(): Promise<boolean> {
    filler ??= randomBytes(MIB);
    try {
      while (this.#held < this.size) {
        const length = Math.min(MIB, this.size - this.#held);
        this.#held += (await this.file.write(filler, 0, length, this.#held)).bytesWritten;
      }
      return true;
    } catch {
      return false;
    }
  }

  /** Frees a part, since whatever filled the disk may take what is not used. False when nothing is left. */
  async release(): Promise<boolean> {
    if (this.#held === 0) return false;
    this.#held = Math.max(0, this.#held - MIB / 4);
    await this.file.truncate(this.#held);
    return true;
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
