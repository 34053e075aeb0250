import type { Command } from "commander";
import { pino } from "pino";
import { auditLedger } from "../../ledger/audit.js";
import { inviteSupervisor } from "../../server/enrolment.js";
import { LEDGER_RULES } from "../../server/ledger-rules.js";
import { type RunningGate, startGate } from "../../server/start.js";
import { fillQueue } from "../demo/queue.js";
import { type Stage, setStage } from "../demo/stage.js";
import { type Narrator, tellStory } from "../demo/story.js";
import { freePortOption, jsonOption } from "../options.js";
import { faint, type JsonOption, print, strong } from "../output.js";
import { serveUntilStopped } from "../serving.js";

export function register(program: Command): void {
  program
    .command("demo")
    .description("Starts a gate in a temporary home, and narrates scripted candidates going through it over HTTP.")
    .option("--serve", "then fill the queue and keep serving, with a link into the console")
    .addOption(freePortOption())
    .addOption(jsonOption())
    .action(async (options: JsonOption & { serve?: boolean; port: number }) => {
      const stage = await setStage();
      const narrator = narratorFor(options);
      try {
        await (options.serve ? performAndServe : performOnce)(stage, narrator, options.port);
      } finally {
        await stage.strike();
      }
    });
}

function narratorFor(options: JsonOption): Narrator {
  return {
    act: (act) => print(options, { act }, () => ["", strong(act)]),
    tell: (who, what) => print(options, { who, what }, () => [[faint(`  ${who.padEnd(15)}`), what]]),
  };
}

async function performOnce(stage: Stage, narrator: Narrator, port: number): Promise<void> {
  const running = await startGate({ home: stage.home, port, log: pino({ level: "silent" }) });
  await perform(stage, narrator, running).finally(running.close);
}

function performAndServe(stage: Stage, narrator: Narrator, port: number): Promise<void> {
  process.env.LOG_LEVEL ??= "warn";
  return serveUntilStopped({ home: stage.home, port }, async (running) => {
    await perform(stage, narrator, running);
    await fillQueue(stage.castFor(running.url));
    narrator.act("Your turn: applications and escalations are waiting. Ctrl-C ends the demo and deletes its home");
    narrator.tell("console", inviteSupervisor(running.gate));
  });
}

async function perform(stage: Stage, narrator: Narrator, { gate, url }: RunningGate): Promise<void> {
  narrator.act(`A real gate is serving at ${url}, in a temporary home`);
  narrator.tell(
    "note",
    "The candidates are scripts, not models. They work from the prompts, and never see the gate's answers.",
  );
  await tellStory(stage.castFor(url), narrator);

  narrator.act("The ledger is audited");
  const { sound, size, problem } = await auditLedger(gate.ledger.sql, { gate: gate.did, rules: LEDGER_RULES });
  narrator.tell(
    "auditor",
    sound
      ? `Sound: ${size} entries, their signed requests, and the state that follows from them.`
      : `Not sound: ${problem}`,
  );
  if (!sound) process.exitCode = 1;
}
