import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { policyJsonSchema } from "../../policy/schema.js";
import { type JsonOption, print, UsageError } from "../output.js";
import { STARTER_PROSE, starterPolicy } from "./starter.js";

export async function create(folder: string, options: JsonOption): Promise<void> {
  const id = idFrom(basename(resolve(folder)));
  const policy = join(folder, "policy.yaml");
  const contents = new Map([
    [policy, starterPolicy(id)],
    [join(folder, "policy.md"), STARTER_PROSE],
    [join(folder, "policy.schema.json"), `${JSON.stringify(policyJsonSchema(), null, 2)}\n`],
  ]);
  const files = [...contents.keys()];
  const taken = files.find((file) => existsSync(file));
  if (taken) throw new UsageError(`${taken} already exists. Nothing was written; name another folder.`);

  await mkdir(folder, { recursive: true });
  for (const [file, content] of contents) await writeFile(file, content, { flag: "wx" });
  print(options, { id, files }, () => [
    ...files.map((file) => `Wrote ${file}`),
    "",
    `Edit the first two, then run: admission-gate policy check ${policy}`,
  ]);
}

function idFrom(folderName: string): string {
  const words = folderName.toLowerCase().match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 64) ?? "my-policy";
}
