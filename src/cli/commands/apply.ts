import { type Command, Option } from "commander";
import type { JsonObject } from "../../crypto/json.js";
import { connectAgent, intoNewFile } from "../candidate/connect.js";
import { EXAM_FILE, examText } from "../candidate/exam-file.js";
import { readJsonObject } from "../json-file.js";
import { print, UsageError } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";

interface Options extends RemoteOptions {
  statement?: string;
  name?: string;
  submission?: string;
  credential?: string[];
  out: string;
}

export function register(program: Command): void {
  const command = program
    .command("apply")
    .description("Opens an application, and writes its questions to a file to fill in. It closes your last one.")
    .argument("[policy]", "the policy's id; not needed when the gate has only one")
    .addOption(new Option("--statement <text>", "how you understand the policy").conflicts("submission"))
    .addOption(new Option("--name <text>", "what supervisors should call you").conflicts("submission"))
    .option("--submission <file>", "a JSON object to submit instead")
    .option(
      "--credential <file>",
      "a credential that the policy requires; may be repeated",
      (file, files: string[] = []) => [...files, file],
    )
    .option("--out <file>", "where to write the exam", EXAM_FILE);

  remote(command, AGENT_KEY).action(async (policy: string | undefined, options: Options) => {
    const agent = await connectAgent(command);
    const submission = await submissionOf(options, agent.did);
    const { policyUrl, ...opened } = await intoNewFile(options.out, async () => {
      const reply = await agent.apply(policy, submission);
      const { url } = agent.connection;
      const policyUrl = `${url}/policies/${reply.witnessDraw.criteria[0]?.criterionId.split("#")[0]}`;
      const header = { url, gate: await agent.connection.gateDid(), applicationId: reply.applicationId };
      return { text: examText(header, reply, policyUrl), result: { ...reply, policyUrl } };
    });
    print(options, { ...opened, file: options.out }, () => [
      `Opened ${opened.applicationId}, with ${opened.witnessDraw.criteria.length} questions on ${policyUrl}`,
      `Answer them in ${options.out} before ${opened.respondBy}, then: admission-gate respond ${options.out}`,
    ]);
  });
}

async function submissionOf(
  { statement, name, submission, credential = [] }: Options,
  agent: string,
): Promise<JsonObject> {
  if (!statement?.trim() && !submission) {
    throw new UsageError('say how you understand the policy, with --statement "..." or --submission FILE');
  }
  // Naming the agent keeps two that say the same thing from having one submission.
  const own = submission ? await readJsonObject(submission) : { agent, name, statement };
  if (credential.length === 0) return own;
  return { ...own, credentials: [own.credentials ?? [], await Promise.all(credential.map(readJsonObject))].flat() };
}
