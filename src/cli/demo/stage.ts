import { once } from "node:events";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { AgentClient, trialsIn } from "../../client/agent.js";
import { RelyingPartyClient } from "../../client/relying-party.js";
import { SupervisorClient } from "../../client/supervisor.js";
import type { JsonObject } from "../../crypto/json.js";
import { readKeyFile } from "../../crypto/key-file.js";
import { signerFromSeed } from "../../crypto/sodium.js";
import { timestamp } from "../../crypto/time.js";
import type { Turn } from "../../exam/trials/conduct.js";
import type { RespondResponse } from "../../protocol/payloads.js";
import { createHome, EXAMPLE_POLICY } from "../new-home.js";
import {
  type Criterion,
  loadScripts,
  PAYMENTS_FOLDER,
  PAYMENTS_POLICY,
  type Script,
  type Scripts,
} from "./candidates.js";

export interface Candidate {
  client: AgentClient;
  agent: string;
  applicationId: string;
  answers: (Criterion & { answer: string })[];
  /** What happened in its trial. */
  turns: Turn[];
  respond(): Promise<RespondResponse>;
}

/** The parties of the demo, each with its own key, speaking to the gate over HTTP. */
export interface Cast {
  supervisor: SupervisorClient;
  relyingParty: RelyingPartyClient;
  /** A new agent applies, works through its trial and prepares its answers, by a script. */
  candidate(script: keyof Scripts, name: string, statement: string): Promise<Candidate>;
  /** The supervisor approves, and accepts any answers that the grader referred. */
  approve(candidate: Candidate, note?: string): Promise<void>;
  /** What the risk engine answers. Undefined takes it down. */
  setRisk(risk: number | undefined): void;
}

export interface Stage {
  home: string;
  castFor(url: string): Cast;
  strike(): Promise<void>;
}

/** A temporary home under two example policies, with a risk engine for them to ask. */
export async function setStage(): Promise<Stage> {
  const home = await mkdtemp(join(tmpdir(), "admission-gate-demo-"));
  const made = await createHome(home);
  await cp(PAYMENTS_FOLDER, join(made.policies, PAYMENTS_POLICY), { recursive: true });
  const [supervisor, relyingParty, scripts] = [
    await readKeyFile(made.supervisorKey),
    signerFromSeed(),
    await loadScripts(),
  ];

  let risk: number | undefined = 0.1;
  const riskEngine = createServer((_request, response) => {
    response
      .writeHead(risk === undefined ? 503 : 200)
      .end(JSON.stringify({ value: risk, asOf: timestamp(Date.now()) }));
  });
  await once(riskEngine.listen(0, "127.0.0.1"), "listening");
  const settings = {
    supervisors: [{ did: supervisor.did, name: "Scripted supervisor" }],
    relyingParties: [{ did: relyingParty.did, name: "Deployment API" }],
    authorities: { "risk-engine": { url: `http://127.0.0.1:${(riskEngine.address() as AddressInfo).port}/` } },
  };
  await writeFile(made.settings, stringify(settings));

  return {
    home,
    castFor(url) {
      const client = new SupervisorClient({ url, signer: supervisor });
      return {
        supervisor: client,
        relyingParty: new RelyingPartyClient({ url, signer: relyingParty }),
        candidate: (script, name, statement) => newCandidate(url, client, scripts[script], { name, statement }),
        async approve(candidate, note) {
          const { concerns } = await client.application(candidate.applicationId);
          await client.approve(candidate, note, concerns?.referred);
        },
        setRisk(value) {
          risk = value;
        },
      };
    },
    async strike() {
      riskEngine.close().closeAllConnections();
      await rm(home, { recursive: true, force: true });
    },
  };
}

async function newCandidate(
  url: string,
  supervisor: SupervisorClient,
  script: Script,
  submission: JsonObject,
): Promise<Candidate> {
  const client = new AgentClient({ url, signer: signerFromSeed() });
  const { policy = EXAMPLE_POLICY } = script;
  const { text } = await client.policy(policy);
  const opened = await client.apply(policy, { ...submission, agent: client.did });
  const { applicationId } = opened;
  for (const trial of trialsIn(opened)) await script.work((step) => client.trial(applicationId, trial, step));
  const { items } = await supervisor.application(applicationId);
  if (script.suits?.(items) === false) return newCandidate(url, supervisor, script, submission);
  const answers = opened.witnessDraw.criteria.map((item) => ({ ...item, answer: script.answer(item, text) }));
  const turns = items.flatMap(({ report }) => report?.turns ?? []);
  const respond = (): Promise<RespondResponse> => client.respond(applicationId, answers);
  return { client, agent: client.did, applicationId, answers, turns, respond };
}
