import { dirname, isAbsolute, join } from "node:path";
import { define, type PolicyDefinition } from "./definition.js";
import { historyFaults, ruleFaults } from "./faults/rules.js";
import { scenarioFaults } from "./faults/scenarios.js";
import { signalFaults } from "./faults/signals.js";
import { structureFaults } from "./faults/structure.js";
import { trialFaults } from "./faults/trials.js";
import { typeFaults } from "./faults/types.js";
import { compilePolicy, type Policy } from "./policy.js";
import { type Fault, InvalidFile, UnreadableFile } from "./problems.js";
import { policyFile } from "./schema.js";
import { readTextFile } from "./text-file.js";
import { openYamlFile, type YamlFile } from "./yaml-file.js";

/** Reads a policy and its prose. Throws {@link InvalidFile} unless it can set a fair exam and decide every action. */
export async function loadPolicy(path: string): Promise<Policy> {
  return (await openPolicy(path)).value;
}

export async function openPolicy(path: string): Promise<YamlFile<Policy>> {
  const { value: file, ...yaml } = await openYamlFile(path, policyFile);
  const prose = await readProse(isAbsolute(file.text) ? file.text : join(dirname(path), file.text));
  const definition = define(file, prose.text);

  const faults = [
    ...prose.faults,
    ...structureFaults(definition),
    ...trialFaults(definition),
    ...meaningFaults(definition),
  ];
  if (faults.length > 0) throw new InvalidFile(yaml.locate(faults));
  return { ...yaml, value: compilePolicy(definition) };
}

/** Scenarios are checked against the rules that are sound, so that one run reports as much as it can. */
function meaningFaults(definition: PolicyDefinition): Fault[] {
  const inTypes = [...typeFaults(definition)];
  if (inTypes.length > 0) return inTypes;
  const inInputs = [...signalFaults(definition), ...historyFaults(definition)];
  const inRules = [...ruleFaults(definition)];
  if (inInputs.length > 0) return [...inInputs, ...inRules];
  const rules = definition.rules.filter((_, index) => !inRules.some(({ path }) => path[1] === index));
  return [...inRules, ...scenarioFaults(compilePolicy({ ...definition, rules }))];
}

async function readProse(path: string): Promise<{ text: string; faults: Fault[] }> {
  const lacking = (why: string): { text: string; faults: Fault[] } => ({
    text: "",
    faults: [
      { path: ["text"], message: `no prose in ${path}: ${why}`, fix: "text names the file that holds the prose" },
    ],
  });
  try {
    const text = await readTextFile(path);
    return text.trim() ? { text: tidy(text), faults: [] } : lacking("the file is empty");
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return lacking(error.problems.map(({ message }) => message).join());
  }
}

/** Drops what an editor changes unasked, so that saving the prose again does not call for a new version. */
function tidy(prose: string): string {
  const lines = prose.normalize("NFC").trimEnd().split("\n");
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}
