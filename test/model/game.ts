import { gunzipSync } from "node:zlib";
import { stringify } from "safe-stable-stringify";
import { expect } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { ourExt } from "../../src/protocol/catalogue.js";
import { moveFor } from "./moves.js";
import { approvalHasLapsed } from "./rules/admission.js";
import { emptyState, explain, passTime } from "./rules/index.js";
import { credentialStandingOf, isSuspended } from "./rules/standing.js";
import { MINUTE } from "./rules/terms.js";
import { AGENTS } from "./turns.js";

const NO_AUTHORITY = /^(notAdmitted|revoked|blocked|credentialExpired|delegat.*)$/;
const ACCEPTED_FOR = 6 * MINUTE;

function answerOf({ status, code, reply }) {
  if (status >= 500) return code;
  if (code) return "refused";
  const { outcome, reason, understandingGate, offer, ext } = reply?.payload ?? {};
  if (outcome) return `${outcome} ${reason.replace(NO_AUTHORITY, "noAuthority")}`;
  if (understandingGate) return understandingGate.passed ? "passed" : "failed";
  if (offer) return `tier ${offer.payload.tierGrant.tier}`;
  return ourExt({ ext }).standing ?? "done";
}

/** Plays turns against real gates with agents of its own, and holds every answer to the model. */
export class Game {
  #told = { agents: [], applications: [], escalations: [], grants: [], delegations: [], suspended: [] };
  #sent = [];
  #history = [];
  #signers;
  /**
   * Requests sent at once may have been served in any order, so more than one state can fit what was seen.
   * Those of the models that leave a clause out are here too, until an answer contradicts them.
   */
  #states;

  /** The game adds the kinds of answer that it sees to `answers`, and takes the clauses that it reaches from `unreached`. */
  constructor(table, version, coverage) {
    Object.assign(this, { table, coverage });
    const agents = Array.from({ length: AGENTS }, () => signerFromSeed());
    Object.assign(this.#told, { agents: agents.map(({ did }) => did), version });
    this.#signers = {
      ...table.signers,
      impostor: signerFromSeed(),
      ...Object.fromEntries(agents.map((signer) => [signer.did, signer])),
    };
    this.#states = [undefined, ...coverage.unreached].map((without) => emptyState(table.now, version, without));
  }

  async play(turns) {
    // The first agent starts at tier 2, and the second at tier 1.
    const admission = Array(5).fill({ wishes: [0, 1].map((who) => ({ task: "proceed", who, a: 0, b: 3 * who })) });
    for (const { wishes, pause, publish, restart } of [...admission, ...turns]) {
      if (wishes) await this.#exchange(wishes);
      if (pause) this.#pause(pause);
      if (publish) await this.#publish(publish);
      if (restart) await this.#restart();
      if (pause || restart) await this.#inspect();
    }
    await this.#inspect();
  }

  #pause(duration) {
    this.#history.push(`${duration / 1000} seconds pass`);
    this.table.now += duration;
    for (const state of this.#states) passTime(state, duration);
  }

  async #publish(change) {
    const last = this.#told.version;
    const version = { ...last, number: last.number + 1, [change]: !last[change] };
    this.#history.push(`publish ${JSON.stringify(version)}`);
    await this.table.publish(version);
    for (const holder of [this.#told, ...this.#states]) holder.version = version;
  }

  async #restart() {
    this.#history.push("restart");
    await this.table.restart();
  }

  async #exchange(wishes) {
    const { gates } = this.table;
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
    if (fresh.length > 1) await this.#placeInLedger(fresh);
    this.#narrow("no order of the last turn gives its answers", (state) => explain(state, fresh));
    for (const exchange of fresh) this.#learn(exchange);
    for (const { move, answer } of fresh) this.coverage.answers.add(`${move.task} ${answer}`);
  }

  /** Reports and withdrawals are left out: a repeated one cites the entry of the first. */
  async #placeInLedger(exchanges) {
    for (const exchange of exchanges) {
      const { evidenceDigest } = exchange.reply;
      if (evidenceDigest && !["report", "withdraw"].includes(exchange.move.task))
        exchange.index = (await this.table.get(`/ledger/entries/${evidenceDigest}`)).index;
    }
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
    const [state] = this.#states;
    const application = state.applications[newest?.applicationId] ?? {};
    const { live, scored, approved } = application;
    if (!newest || newest.credentialId || newest.givenUp) return "apply";
    // An agent learns that its application was closed by trying once more.
    newest.givenUp = !live || approvalHasLapsed(state, application);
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
    const { applications, escalations, grants, delegations, suspended } = this.#told;
    const application = applications.find(({ applicationId }) => applicationId === move.application);
    if (reply.witnessDraw) applications.push({ ...reply, agent });
    if (reply.offer) application.offer = reply.offer;
    if (task === "counterSign" && answer === "done") application.credentialId = payload.credentialDigest;
    if (/^ESCALATE (rule|outcomeUnknown)/.test(answer)) escalations.push({ ...reply, agent, act, delegation });
    if (reply.grant) grants.push({ ...reply, agent, act, delegation });
    if (task === "authorize" && reply.outcome === "ALLOW") grants.push({ ...reply, used: true });
    if (task === "redeem" && reply.outcome === "ALLOW")
      grants.find((each) => each.decisionId === move.grant).used = true;
    if (task === "suspend" && answer === "done") this.#told.suspended.push(move.key);
    if (task === "resume" && answer === "done") this.#told.suspended = suspended.filter((key) => key !== move.key);
    if (task === "delegate" && answer === "done") delegations.push({ ...reply, agent, delegate });

    const isFinal = response.code ? response.code.includes(":") && !reply.retryable : true;
    // A session's token is never given twice, and a read is answered afresh.
    if (isFinal && !["status", "discover"].includes(task)) request.final = reply.token ? "" : response.text;
    if (!this.#sent.includes(request)) this.#sent.push(request);
  }

  /** Asks what a relying party would: each credential's standing, and each offer's bits in the status lists. */
  async #inspect() {
    const offered = this.#told.applications.filter(({ offer }) => offer);
    const expectOf = ({ applicationId }, fact, fits) =>
      this.#narrow(`${applicationId} ${fact}`, (state) =>
        fits(state, state.applications[applicationId]) ? [state] : [],
      );

    // Standings come first, since they must obey a deadline before fetching a list has it recorded.
    const gate = this.table.gates.at(-1);
    for (const told of offered.filter(({ credentialId }) => credentialId)) {
      const question = await gate.document(gate.relyingPartySigner, "status", { credentialId: told.credentialId });
      const standing = answerOf(await gate.post(question));
      expectOf(told, `is ${standing}`, (state, credential) => standing === credentialStandingOf(state, credential));
    }

    const lists = {};
    const bitOf = async ({ statusListCredential: url, statusListIndex: index }) => {
      lists[url] ??= gunzipSync(
        Buffer.from((await this.table.get(url)).credentialSubject.encodedList.slice(1), "base64url"),
      );
      return (lists[url][index >> 3] & (0x80 >> (index % 8))) !== 0;
    };
    for (const told of offered) {
      const [revocation, suspension] = told.offer.payload.credential.credentialStatus;
      const [revoked, suspended] = [await bitOf(revocation), await bitOf(suspension)];
      expectOf(
        told,
        `has the bits ${revoked} and ${suspended}`,
        (state, { agent, ended = false }) => revoked === ended && (ended || suspended === isSuspended(state, agent)),
      );
    }
  }

  #narrow(problem, successorsOf) {
    const states = this.#states.flatMap(successorsOf);
    const standing = new Set(states.map(({ without }) => without));
    if (!standing.has(undefined))
      throw new Error(`The gate and the model differ: ${problem}.\n${this.#history.join("\n")}`);
    for (const clause of this.coverage.unreached) if (!standing.has(clause)) this.coverage.unreached.delete(clause);
    const mayRepeat = states.length > standing.size;
    this.#states = mayRepeat ? [...new Map(states.map((state) => [stringify(state), state])).values()] : states;
  }
}
