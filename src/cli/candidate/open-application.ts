import { type Command, Option } from "commander";
import { trialsIn } from "../../client/agent.js";
import type { JsonObject } from "../../crypto/json.js";
import { ourExt } from "../../protocol/catalogue.js";
import { counted } from "../../views/wording.js";
import { readJsonObject } from "../json-file.js";
import { print, UsageError } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";
import { connectAgent, intoNewFile } from "./connect.js";
import { EXAM_FILE, examText } from "./exam-file.js";

const RENEWAL = "It used no daily attempt. Your credential stays in force meanwhile.";
const NO_RENEWAL = "It used a daily attempt: you hold no credential in force, or have used its renewal.";

interface Options extends RemoteOptions {
  statement?: string;
  name?: string;
  submission?: string;
  credential?: string[];
  out: string;
}

/** `apply` and `renew` take the same arguments, but a renewal needs no statement. */
export function applicationCommand(program: Command, task: "apply" | "renew"): Command {
  const command = program
    .command(task)
    .argument("[policy]", "the policy's id; not needed when the gate has only one")
    .addOption(new Option("--statement <text>", "how you understand the policy").conflicts("submission"))
    .addOption(new Option("--name <text>", "what supervisors should call you").conflicts("submission"))
    .option("--submission <file>", "a JSON object to submit instead")
    .option(
      "--credential <file>",
      "an attestation that the policy requires; may be repeated",
      (file, files: string[] = []) => [...files, file],
    )
    .option("--out <file>", "where to write the exam", EXAM_FILE);

  return remote(command, AGENT_KEY).action(async (policy: string | undefined, options: Options) => {
    const agent = await connectAgent(command);
    if (task === "apply" && !options.statement?.trim() && !options.submission) {
      throw new UsageError('say how you understand the policy, with --statement "..." or --submission FILE');
    }
    const submission = await submissionOf(options, agent.did);
    const { policyUrl, ...opened } = await intoNewFile(options.out, async () => {
      const reply = await agent[task](policy, submission);
      const { url } = agent.connection;
      const policyUrl = `${url}/policies/${reply.witnessDraw.criteria[0]?.criterionId.split("#")[0]}`;
      const trials = trialsIn(reply);
      const header = {
        url,
        gate: await agent.connection.gateDid(),
        applicationId: reply.applicationId,
        ...(trials.length > 0 && { trials }),
      };
      return { text: examText(header, reply, policyUrl), result: { ...reply, policyUrl } };
    });
    print(options, { ...opened, file: options.out }, () => [
      `Opened ${opened.applicationId}, with an exam of ${counted(opened.witnessDraw.criteria.length, "item")}.`,
      `Read the policy at ${policyUrl}`,
      ...(task === "renew" ? [ourExt(opened).renews ? RENEWAL : NO_RENEWAL] : []),
      ...(trialsIn(opened).length > 0
        ? [`Work through its trial first: admission-gate trial next${examOption(options)}`]
        : []),
      `Write your answers in ${options.out} before ${opened.respondBy}, then: admission-gate respond ${options.out}`,
    ]);
  });
}

const examOption = ({ out }: Options): string => (out === EXAM_FILE ? "" : ` --exam ${out}`);

async function submissionOf(
  { statement, name, submission, credential = [] }: Options,
  agent: string,
): Promise<JsonObject> {
  // Naming the agent keeps two that say the same thing from having one submission.
  const own = submission ? await readJsonObject(submission) : { agent, name, statement };
  if (credential.length === 0) return own;
  return { ...own, credentials: [own.credentials ?? [], await Promise.all(credential.map(readJsonObject))].flat() };
}
