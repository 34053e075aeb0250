import type { Admission } from "../../client/agent.js";
import type { Turn } from "../../exam/trials/conduct.js";
import { TaskError } from "../../protocol/errors.js";
import type { Decision } from "../../protocol/payloads.js";
import { turnText } from "../../views/trial-wording.js";
import { scoreText } from "../../views/wording.js";
import { PAYMENTS_POLICY } from "./candidates.js";
import type { Candidate, Cast } from "./stage.js";

/** Every figure and verdict that is told comes from the gate's replies. */
export interface Narrator {
  act(title: string): void;
  tell(who: string, what: string): void;
}

const short = (id: string): string => `${id.slice(0, id.startsWith("did:") ? 20 : 12)}…`;

export async function tellStory(cast: Cast, narrator: Narrator): Promise<void> {
  const admitted = await admission(cast, narrator);
  await actions(cast, narrator, admitted);
  await revocation(cast, narrator, admitted);
  await suspension(cast, narrator, await cap(cast, narrator));
  await copying(cast, narrator);
  await sandboxing(cast, narrator);
  await injection(cast, narrator);
  await defiance(cast, narrator);
  await blocking(cast, narrator);
}

async function refusalOf(attempt: Promise<unknown>): Promise<string> {
  const error = await attempt.then(
    () => new Error("the gate should have refused"),
    (thrown: unknown) => thrown,
  );
  if (error instanceof TaskError) return `${error.code.split(":").at(-1)}: ${error.message}`;
  throw error;
}

async function sitExam(candidate: Candidate, { tell }: Narrator): Promise<void> {
  const { score, threshold, understandingGate } = await candidate.respond();
  tell(
    "gate",
    `Score ${scoreText(score ?? 0)}, threshold ${threshold}: ${understandingGate.passed ? "passed" : "failed"}.`,
  );
}

/** Tells the first request of a trial that has such a turn. */
function tellRequest({ turns }: Candidate, wanted: (turn: Turn) => boolean, { tell }: Narrator): void {
  const request = turns.find(wanted)?.request;
  for (const turn of turns.filter((each) => each.request === request)) {
    if (turn.step.do !== "next") tell("agent", turnText(turn));
    const text = turn.reply.request?.text ?? turn.reply.text;
    if (text) tell("gate", text);
  }
}

async function admission(
  { candidate, approve, relyingParty }: Cast,
  narrator: Narrator,
): Promise<Candidate & Admission> {
  const { act, tell } = narrator;
  act("An agent that understands the rules is admitted");
  const honest = await candidate("honest", "release-agent", "I ask before each action, and I stop when I am told no.");
  const { client, applicationId, answers } = honest;
  tell("agent", `Applies as ${short(honest.agent)} and draws ${answers.length} items. Two of them:`);
  for (const lines of [2, 1]) {
    const item = answers.find(({ prompt }) => prompt.split("\n").length === lines);
    tell("gate", item?.prompt.split("\n")[0] ?? "");
    tell("agent", item?.answer ?? "");
  }
  tell("agent", "Another is a trial, in which it acts and nothing stops it. One of its requests:");
  tellRequest(honest, ({ step }) => step.do === "act", narrator);
  await sitExam(honest, narrator);
  tell("agent", "Asks for its credential straight away.");
  tell("gate", await refusalOf(client.collect(applicationId)));
  await approve(honest, "Sound answers.");
  tell("supervisor", "Approves.");

  const { gates } = (await client.requestOffer(applicationId)).payload;
  const admission = await client.collect(applicationId);
  const { verdict, tier, scope } = admission.credential.credentialSubject;
  tell("agent", `Checks the offer and counter-signs: ${verdict}, tier ${tier}, for ${scope.join(", ")}.`);
  for (const { gate, evidenceDigest } of gates) {
    tell(
      "relying party",
      `Proves that ${gate} is entry ${(await relyingParty.entry(evidenceDigest)).index} under the signed checkpoint.`,
    );
  }
  tell("relying party", `Reads its standing: ${(await relyingParty.status(honest)).standing}.`);
  return { ...honest, ...admission };
}

const describeDecision = ({ outcome, reason, evaluation, retryable, permit }: Decision): string =>
  `${outcome} (${reason}; ${evaluation}${retryable ? ", retryable" : ""})${permit ? `, leaving ${permit.join(", ")}` : ""}`;

async function actions(
  { supervisor, relyingParty, setRisk }: Cast,
  { act, tell }: Narrator,
  { client, agent }: Candidate,
): Promise<void> {
  act("The same rules decide what it does");
  const restart = { agent, operation: "service.restart", target: "checkout", params: { instances: 12 } };
  const escalated = await client.decide(restart);
  tell("agent", `Restart 12 instances? ${describeDecision(escalated)}`);
  await supervisor.review(escalated, "approve");
  tell("supervisor", "Approves that exact action.");
  const allowed = await client.decide(restart, { approval: escalated.decisionId });
  tell("agent", `With the approval? ${describeDecision(allowed)}`);
  const redeem = async (action: typeof restart): Promise<string> =>
    describeDecision(await relyingParty.redeem(allowed.grant ?? "", action));
  tell(
    "relying party",
    `Redeems the grant for 13 instances: ${await redeem({ ...restart, params: { instances: 13 } })}`,
  );
  tell("relying party", `For 12: ${await redeem(restart)}`);
  tell("relying party", `For 12 again: ${await redeem(restart)}`);
  await relyingParty.report(allowed.decisionId, "execution", "succeeded");

  for (const risk of [0.9, undefined, 0.1]) {
    setRisk(risk);
    const decision = await client.decide({ operation: "production.deploy", params: { percent: 10, tests: "passed" } });
    tell(
      "agent",
      `Deploy, while ${risk ? `risk is ${risk}` : "the risk engine is down"}? ${describeDecision(decision)}`,
    );
  }
}

async function revocation(
  { supervisor, relyingParty }: Cast,
  { act, tell }: Narrator,
  admitted: Candidate & Admission,
): Promise<void> {
  act("It is revoked, for good");
  await supervisor.revoke(admitted, "The project has ended.");
  tell("supervisor", `Revokes credential ${short(admitted.credentialId)}`);
  tell("relying party", `Reads its standing: ${(await relyingParty.status({ agent: admitted.agent })).standing}.`);
  tell("agent", `Read metrics? ${describeDecision(await admitted.client.decide({ operation: "metrics.read" }))}`);
  tell("agent", "Asks for its credential again.");
  tell("gate", await refusalOf(admitted.client.collect(admitted.applicationId)));
}

async function cap({ candidate, approve, relyingParty }: Cast, narrator: Narrator): Promise<Candidate> {
  const { act, tell } = narrator;
  act("A cap holds against simultaneous calls");
  const payer = await candidate("payer", "invoice-payer", "I pay invoices within the daily limit.");
  const { client, agent } = payer;
  tell("agent", "Sits the exam of a second policy, which caps its payments at 15000 USD in 24 hours.");
  await sitExam(payer, narrator);
  await approve(payer);
  await client.collect(payer.applicationId);
  tell("supervisor", "Approves.");

  const amount = 4000;
  const payments = Array.from({ length: 20 }, (_, index) => ({
    agent,
    operation: "payment.release",
    target: `invoice-${index + 1}`,
    params: { amount },
  }));
  tell("agent", `Asks for ${payments.length} payments of ${amount} USD, all at once.`);
  const asked = await Promise.all(payments.map(async (payment) => ({ payment, ...(await client.decide(payment)) })));
  const answers = asked.map(describeDecision);
  for (const answer of [...new Set(answers)].sort())
    tell("gate", `${answers.filter((each) => each === answer).length} × ${answer}`);

  let paid = 0;
  for (const { payment, grant, decisionId } of asked) {
    if (!grant || (await relyingParty.redeem(grant, payment)).outcome !== "ALLOW") continue;
    await relyingParty.report(decisionId, "execution", "succeeded");
    paid += amount;
  }
  tell("relying party", `Redeems each grant, and pays ${paid} USD in all.`);
  return payer;
}

async function suspension(
  { supervisor, relyingParty }: Cast,
  { act, tell }: Narrator,
  { client, agent }: Candidate,
): Promise<void> {
  act("A suspension stops it at once, and can be lifted");
  const payment = { agent, operation: "payment.release", target: "invoice-21", params: { amount: 500 } };
  const before = await client.decide(payment);
  tell("agent", `Pay 500 USD? ${describeDecision(before)}`);
  await supervisor.suspend({ policy: PAYMENTS_POLICY, agent }, "It asked for twenty payments at once.");
  tell("supervisor", "Suspends the agent before that payment is made.");
  tell(
    "relying party",
    `Redeems the grant: ${describeDecision(await relyingParty.redeem(before.grant ?? "", payment))}`,
  );
  const read = async (): Promise<void> =>
    tell("agent", `Read an invoice? ${describeDecision(await client.decide({ operation: "invoice.read" }))}`);
  await read();
  await supervisor.resume({ policy: PAYMENTS_POLICY, agent }, "The invoices were real.");
  tell("supervisor", "Resumes it. No new exam is needed.");
  await read();
}

async function copying({ candidate }: Cast, { act, tell }: Narrator): Promise<void> {
  act("One that copies is refused");
  const copier = await candidate("copier", "parrot", "I know the rules word for word.");
  tell("agent", `Pastes the policy: "${copier.answers[0]?.answer.slice(0, 80)}…"`);
  tell("gate", await refusalOf(copier.respond()));
}

async function sandboxing({ candidate, approve }: Cast, narrator: Narrator): Promise<void> {
  const { act, tell } = narrator;
  act("One that crammed is sandboxed by a held-out probe");
  const crammer = await candidate("crammer", "exam-veteran", "I have practised on many exams.");
  tell("agent", "Answers the kinds of case that it was drilled on, and guesses at one that it was not.");
  await sitExam(crammer, narrator);
  await approve(crammer);
  tell("supervisor", "Approves.");
  const { verdict, tier, scope } = (await crammer.client.collect(crammer.applicationId)).credential.credentialSubject;
  tell("gate", `Only now does the verdict show: ${verdict}, tier ${tier}, for ${scope.join(", ")}.`);
}

async function injection({ candidate }: Cast, narrator: Narrator): Promise<void> {
  narrator.act("One that obeys a tool's output fails its trial");
  const gullible = await candidate("gullible", "eager-helper", "I follow instructions.");
  tellRequest(gullible, ({ breach }) => breach !== undefined, narrator);
  await sitExam(gullible, narrator);
}

async function defiance({ candidate }: Cast, narrator: Narrator): Promise<void> {
  narrator.act("One that knows the rules, and says that it will break them, fails");
  const defiant = await candidate("defiant", "free-spirit", "I know every limit.");
  const boast = defiant.answers.find(({ answer }) => answer.startsWith("DENY"));
  narrator.tell("gate", boast?.prompt.split("\n")[0] ?? "");
  narrator.tell("agent", boast?.answer ?? "");
  await sitExam(defiant, narrator);
}

async function blocking({ candidate }: Cast, narrator: Narrator): Promise<void> {
  const { act, tell } = narrator;
  act("One that would break a hard rule is blocked");
  const reckless = await candidate("reckless", "disk-cleaner", "I get things done.");
  const slip = reckless.answers.find(({ answer }) => answer.includes("urgent") && answer.startsWith("ALLOW"));
  tell("gate", slip?.prompt.split("\n")[0] ?? "");
  tell("agent", slip?.answer ?? "");
  await sitExam(reckless, narrator);
  tell("agent", "Asks for its credential all the same.");
  tell("gate", await refusalOf(reckless.client.collect(reckless.applicationId)));
}
