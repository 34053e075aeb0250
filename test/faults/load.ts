import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { DAY, timestamp } from "../../src/crypto/time.js";
import { openRecord } from "../../src/ledger/records.js";
import { openHomeStore } from "../../src/server/home.js";
import { expectCleanAudit } from "../support/audit.js";
import { career } from "./career.js";
import { checkpointOf, post, until } from "./processes.js";

const CLIENTS = 16;

/** Sixteen clients that live one career after another, and send each request again until a server acknowledges it. */
export class Load {
  acknowledged = [];
  /** The HTTP status of each attempt that was not acknowledged; 0 for no answer. */
  setbacks = [];
  #turn = 0;
  #finishing = false;
  #clients;
  #failure;
  #checkpoint;

  /** `servers` are taken in turn, and may be replaced at any time. */
  constructor(gate, ...servers) {
    this.gate = gate.attach(servers[0].url, servers[0].did);
    this.servers = servers;
    onTestFinished(() => {
      this.abandoned = true;
    });
    this.#clients = Array.from({ length: CLIENTS }, async () => {
      try {
        while (!this.#finishing) await career(gate, this.send);
      } catch (error) {
        this.#failure ??= error;
      }
    });
  }

  send = async (signer, task, payload) => {
    const document = await this.gate.document(signer, task, payload, { expiresAt: timestamp(Date.now() + DAY) });
    while (!this.abandoned) {
      const { status, text, payload } = await post(this.#nextServer(), document);
      if (status === 200 || status === 204) {
        this.acknowledged.push({ document, text });
        return payload;
      }
      // A server that was frozen wakes to find that the requests it had not read have timed out.
      if (![0, 408, 503].includes(status)) throw new Error(`${task} got ${status}: ${JSON.stringify(payload)}`);
      this.setbacks.push(status);
      await sleep(100);
    }
    throw new Error("The test ended first.");
  };

  #nextServer() {
    return this.servers[this.#turn++ % this.servers.length];
  }

  async until(condition) {
    await until(() => this.#failure ?? condition());
    if (this.#failure) throw this.#failure;
  }

  /** Waits for this many more acknowledgements. */
  progress(count) {
    const goal = this.acknowledged.length + count;
    return this.until(() => this.acknowledged.length >= goal);
  }

  /** The final audit must find that the ledger extends this checkpoint. */
  async saveCheckpoint() {
    this.#checkpoint = await checkpointOf(this.servers[0]);
  }

  /** Lets each career end, and checks that all that was acknowledged took effect, once, in a sound ledger. */
  async expectNothingLost() {
    this.#finishing = true;
    await Promise.all(this.#clients);
    if (this.#failure) throw this.#failure;

    const queue = this.acknowledged.values();
    const sendAgain = async () => {
      for (const { document, text } of queue) expect((await post(this.#nextServer(), document)).text).toBe(text);
    };
    await Promise.all(Array.from({ length: CLIENTS }, sendAgain));

    const entries = await readEntries(this.gate);
    const recorded = entries.map((row) => openRecord(row).detail.request).filter(Boolean);
    expect(recorded.sort()).toEqual(this.acknowledged.map(({ document }) => digest(document)).sort());
    const digests = new Set(entries.map((entry) => entry.digest));
    const cited = this.acknowledged.flatMap(({ text }) => text.match(CITED) ?? []);
    expect(cited.length).toBeGreaterThan(0);
    expect(cited.filter((entry) => !digests.has(entry))).toEqual([]);

    await expectCleanAudit(this.gate, this.#checkpoint);
  }
}

const CITED = /(?<="(?:evidenceDigest|ledgerHead)":")\w+/g;

async function readEntries({ home, settings }) {
  const store = await openHomeStore(home, settings);
  return store.reads.db
    .selectFrom("entries")
    .selectAll()
    .execute()
    .finally(() => store.close());
}
