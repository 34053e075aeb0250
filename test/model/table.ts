import { signerFromSeed } from "../../src/crypto/sodium.js";
import { TestGate } from "../support/gate.js";
import { policyFor } from "./policy.js";

/** One or more real gates on a new ledger, with a clock that stands still until it is moved. */
export class Table {
  now = Date.parse("2030-01-01T00:00:00Z");
  gates = [];

  static async open(version, { servers = 1, database } = {}) {
    const table = new Table();
    const settings = { publicUrl: "https://gate.example", ...(database && { database: await database() }) };
    const home = await TestGate.prepare({ settings, policy: policyFor(version) });
    const secondSupervisor = signerFromSeed();
    home.writeSettings({ supervisors: [...home.settings.supervisors, { did: secondSupervisor.did }] });
    home.clock = () => table.now;
    table.home = home;
    table.signers = { supervisor: home.supervisorSigner, secondSupervisor, relyingParty: home.relyingPartySigner };
    while (table.gates.length < servers) table.gates.push(await Object.create(home).serve());
    return table;
  }

  /** Only the first gate is told: the others must follow the ledger. */
  async publish(version) {
    this.home.writePolicy(policyFor(version));
    if (!(await this.gates[0].running.reload())) throw new Error(this.home.logs.at(-1).why);
  }

  /** Each gate takes a new port, so that no request meets a connection of the last one. */
  async restart() {
    await this.close();
    await Promise.all(this.gates.map((gate) => Object.assign(gate, { url: undefined }).serve()));
  }

  close() {
    return Promise.all(this.gates.map((gate) => gate.stop()));
  }

  async get(path) {
    return (await fetch(new URL(new URL(path, "https://gate.example").pathname, this.gates.at(-1).url))).json();
  }
}
