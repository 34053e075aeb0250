import { existsSync } from "node:fs";
import type { Command } from "commander";
import { connectAgent, intoNewFile } from "../candidate/connect.js";
import { EXAM_FILE, readExamHeader } from "../candidate/exam-file.js";
import { durationArgument } from "../duration.js";
import { caution, good, print, table } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions {
  out: string;
  wait?: number;
}

export function register(program: Command): void {
  const command = program
    .command("collect")
    .description("Asks for the offer, checks it, counter-signs its credential, and saves that.")
    .argument("[application]", "the exam file, or the application's id", EXAM_FILE)
    .option("--out <file>", "where to write the credential", "credential.json")
    .option("--wait <duration>", "how long to wait for a supervisor, such as 10m", durationArgument);

  remote(command, AGENT_KEY).action(async (application: string, options: Options) => {
    const isId = application.startsWith("app-") && !existsSync(application);
    const exam = isId ? undefined : await readExamHeader(application);
    const agent = await connectAgent(command, exam);
    const { credentialId, credential } = await intoNewFile(options.out, async () => {
      const result = await agent.collect(exam?.applicationId ?? application, options);
      return { text: `${JSON.stringify(result.credential, null, 2)}\n`, result };
    });
    const { verdict, tier, scope } = credential.credentialSubject;
    print(options, { credentialId, credential, file: options.out }, () => [
      verdict === "validated"
        ? [good("Admitted"), ` at tier ${tier}.`]
        : [caution("Sandboxed"), ": a held-out probe was failed."],
      ...table([
        ["Scope", scope.join(", ") || "nothing"],
        ["Until", credential.validUntil],
        ["Credential", credentialId],
        ["Saved in", options.out],
      ]),
    ]);
  });
}
