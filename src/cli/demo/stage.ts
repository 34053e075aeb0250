import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { AgentClient } from "../../client/agent.js";
import { RelyingPartyClient } from "../../client/relying-party.js";
import { SupervisorClient } from "../../client/supervisor.js";
import type { JsonObject } from "../../crypto/json.js";
import { readKeyFile } from "../../crypto/key-file.js";
import { signerFromSeed } from "../../crypto/sodium.js";
import { timestamp } from "../../crypto/time.js";
import type { RespondResponse } from "../../protocol/payloads.js";
import { createHome, EXAMPLE_POLICY } from "../new-home.js";
import { type Criterion, loadScripts, type Script, type Scripts } from "./candidates.js";

export interface Candidate {
  client: AgentClient;
  agent: string;
  applicationId: string;
  answers: (Criterion & { answer: string })[];
  respond(): Promise<RespondResponse>;
}

/** The parties of the demo, each with its own key, speaking to the gate over HTTP. */
export interface Cast {
  supervisor: SupervisorClient;
  relyingParty: RelyingPartyClient;
  /** A new agent applies, and prepares its answers by a script. */
  candidate(script: keyof Scripts, name: string, statement: string): Promise<Candidate>;
  /** What the risk engine answers. Undefined takes it down. */
  setRisk(risk: number | undefined): void;
}

export interface Stage {
  home: string;
  castFor(url: string): Cast;
  strike(): Promise<void>;
}

/** A temporary home under the example policy, with a risk engine for it to ask. */
export async function setStage(): Promise<Stage> {
  const home = await mkdtemp(join(tmpdir(), "admission-gate-demo-"));
  const made = await createHome(home);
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
    castFor: (url) => ({
      supervisor: new SupervisorClient({ url, signer: supervisor }),
      relyingParty: new RelyingPartyClient({ url, signer: relyingParty }),
      candidate: (script, name, statement) => newCandidate(url, scripts[script], { name, statement }),
      setRisk(value) {
        risk = value;
      },
    }),
    async strike() {
      riskEngine.close().closeAllConnections();
      await rm(home, { recursive: true, force: true });
    },
  };
}

async function newCandidate(url: string, script: Script, submission: JsonObject): Promise<Candidate> {
  const client = new AgentClient({ url, signer: signerFromSeed() });
  const { text } = await client.policy(EXAMPLE_POLICY);
  const { applicationId, witnessDraw } = await client.apply(EXAMPLE_POLICY, { ...submission, agent: client.did });
  const texts = script(witnessDraw.criteria, text);
  if (!texts) return newCandidate(url, script, submission);
  const answers = witnessDraw.criteria.map((criterion, i) => ({ ...criterion, answer: texts[i] ?? "" }));
  return { client, agent: client.did, applicationId, answers, respond: () => client.respond(applicationId, answers) };
}
