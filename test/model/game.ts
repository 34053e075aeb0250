import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { canonicalJson } from "../../src/crypto/json.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { ourExt } from "../../src/protocol/catalogue.js";
import { emptyState, explain, MINUTE, passTime, standingOf } from "./model.js";
import { AGENTS, moveFor } from "./moves.js";

const ACCEPTED_FOR = 6 * MINUTE;

function answerOf({ status, code, reply }) {
  if (status >= 500) return code;
  if (code) return "refused";
  const { outcome, reason, understandingGate, offer, ext } = reply?.payload ?? {};
  if (outcome) return reason === "approvalPending" ? "pending" : outcome;
  if (understandingGate) return understandingGate.passed ? "passed" : "failed";
  if (offer) return `tier ${offer.payload.tierGrant.tier}`;
  return ourExt({ ext }).standing ?? "done";
}

/** Plays turns against real gates with agents of its own, and holds every answer to the model. */
export class Game {
  #told = { agents: [], applications: [], escalations: [], grants: [], delegations: [] };
  #sent = [];
  #history = [];
  #signers;
  /** Requests sent at once may have been served in any order, so more than one state can fit what was seen. */
  #states;

  /** `table` has `gates` on one ledger, and the time `now` that they all read. */
  constructor(table) {
    this.table = table;
    const [{ supervisorSigner, relyingPartySigner }] = table.gates;
    const agents = Array.from({ length: AGENTS }, () => signerFromSeed());
    this.#told.agents = agents.map(({ did }) => did);
    this.#signers = {
      ...{ supervisor: supervisorSigner, relyingParty: relyingPartySigner, impostor: signerFromSeed() },
      ...Object.fromEntries(agents.map((signer) => [signer.did, signer])),
    };
    this.#states = [emptyState(table.now)];
  }

  async play(turns) {
    const admission = Array(5).fill({ wishes: [0, 1].map((who) => ({ task: "proceed", who, a: 0, b: 0 })) });
    for (const { wishes, pause, restart } of [...admission, ...turns]) {
      if (wishes) await this.#exchange(wishes);
      if (pause) this.#pause(pause);
      if (restart) await this.#restart();
      if (!wishes) await this.#inspect();
    }
    await this.#inspect();
  }

  #pause(duration) {
    this.#history.push(`${duration / MINUTE} minutes pass`);
    this.table.now += duration;
    for (const state of this.#states) passTime(state, duration);
  }

  async #restart() {
    this.#history.push("restart");
    await Promise.all(this.table.gates.map((gate) => gate.restart()));
  }

  async #exchange(wishes) {
    const { gates, seen } = this.table;
    const requests = new Set();
    for (const wish of wishes) requests.add(await this.#requestFor(wish));
    requests.delete(undefined);
    const exchanges = await Promise.all(
      [...requests].map(async (request, i) => {
        const response = await gates[(this.#history.length + i) % gates.length].post(request.document);
        return {
          request,
          response,
          move: request.move,
          answer: answerOf(response),
          reply: response.reply?.payload ?? {},
        };
      }),
    );
    const told = exchanges.map(({ move: { payload, ...move }, response, answer, reply }) => ({
      ...{ ...move, answer, why: response.code ?? reply.reason },
      id: reply.applicationId ?? reply.decisionId ?? reply.delegationId,
    }));
    this.#history.push(JSON.stringify(told));

    const fresh = exchanges.filter((exchange) => !this.#isRepeat(exchange));
    this.#narrow("no order of the last turn gives its answers", (state) => explain(state, fresh));
    for (const exchange of fresh) this.#learn(exchange);
    for (const { move, answer } of fresh) seen.add(`${move.task} ${answer}`);
  }

  async #requestFor(wish) {
    if (wish.task === "replay") return this.#sent.at(-1 - (wish.b % Math.min(this.#sent.length, 20)));
    const resolved = wish.task === "proceed" ? { ...wish, task: this.#nextStep(wish.who), a: 0 } : wish;
    const move = await moveFor(resolved, this.#told, this.#signers, this.table.now);
    if (!move) return undefined;
    const document = await this.table.gates[0].document(this.#signers[move.sender], move.task, move.payload);
    return { move, document };
  }

  #nextStep(who) {
    const newest = this.#told.applications.findLast(({ agent }) => agent === this.#told.agents[who]);
    const { live, scored, approved } = this.#states[0].applications[newest?.applicationId] ?? {};
    if (!newest || newest.credentialId || newest.givenUp) return "apply";
    // An agent learns that its application was closed by trying once more.
    newest.givenUp = !live;
    if (!scored) return "respond";
    if (!approved) return "approve";
    return newest.offer ? "counterSign" : "requestOffer";
  }

  /** A document that has had its final answer changes nothing, and gets that answer again until it is too old. */
  #isRepeat({ request: { document, final }, response }) {
    const tooOld = this.table.now >= Date.parse(document.issuedAt) + ACCEPTED_FOR;
    if (tooOld) expect(response.code).toBe("expired");
    else if (final !== undefined) expect(response.text).toBe(final);
    return tooOld || final !== undefined;
  }

  #learn({ request, response, move, answer, reply }) {
    const { task, agent, act, delegation, delegate, payload } = move;
    const { applications, escalations, grants, delegations } = this.#told;
    const application = applications.find(({ applicationId }) => applicationId === move.application);
    if (reply.witnessDraw) applications.push({ ...reply, agent });
    if (reply.offer) application.offer = reply.offer;
    if (task === "counterSign" && answer === "done") application.credentialId = payload.credentialDigest;
    if (answer === "ESCALATE") escalations.push({ ...reply, agent, act, delegation });
    if (reply.grant) grants.push({ ...reply, agent, act, delegation });
    if (task === "delegate" && answer === "done") delegations.push({ ...reply, agent, delegate });

    const isFinal = response.code ? response.code.includes(":") && !reply.retryable : true;
    // A session's token is never given twice, and a read is answered afresh.
    if (isFinal && !["status", "discover"].includes(task)) request.final = reply.token ? "" : response.text;
    if (!this.#sent.includes(request)) this.#sent.push(request);
  }

  /** Asks what a relying party would: each credential's standing, and each offer's bit in the status list. */
  async #inspect() {
    const gate = this.table.gates.at(-1);
    const { credentialSubject } = await (await fetch(`${gate.url}/status/1`)).json();
    const bits = gunzipSync(Buffer.from(credentialSubject.encodedList.slice(1), "base64url"));
    for (const { applicationId, offer, credentialId } of this.#told.applications.filter(({ offer }) => offer)) {
      const index = Number(offer.payload.credential.credentialStatus.statusListIndex);
      const ended = (bits[index >> 3] & (0x80 >> (index % 8))) !== 0;
      const question = credentialId && (await gate.document(gate.relyingPartySigner, "status", { credentialId }));
      const standing = question && answerOf(await gate.post(question));
      this.#narrow(`${applicationId} is ${standing ?? "unsigned"}, and its status bit is ${ended}`, (state) => {
        const application = state.applications[applicationId];
        const fits = Boolean(application.ended) === ended && (!standing || standing === standingOf(state, application));
        return fits ? [state] : [];
      });
    }
  }

  #narrow(problem, successorsOf) {
    const states = this.#states.flatMap(successorsOf);
    if (states.length === 0) throw new Error(`The gate and the model differ: ${problem}.\n${this.#history.join("\n")}`);
    this.#states = [...new Map(states.map((state) => [canonicalJson(state), state])).values()];
  }
}
