import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { describeChance } from "../../exam/check/blind-guess.js";
import { type CheckReport, checkPolicy } from "../../exam/check/index.js";
import { readYamlFile } from "../../policy/yaml-file.js";
import { counted } from "../../views/wording.js";
import { bad, caution, good, type JsonOption, type Line, print } from "../output.js";
import { finding } from "./wording.js";

export interface CheckOptions extends JsonOption {
  home?: string;
  judge?: boolean;
}

export async function check(file: string, options: CheckOptions): Promise<void> {
  const report = await checkPolicy(file, { hasJudge: options.judge || (await setsJudge(options.home)) });
  const sound = report.errors.length === 0;
  print(options, { sound, ...report }, () => describe(report));
  if (!sound) process.exitCode = 1;
}

async function setsJudge(home: string | undefined): Promise<boolean> {
  const settings = home && join(home, "gate.yaml");
  if (!settings || !existsSync(settings)) return false;
  return Boolean((await readYamlFile(settings, z.looseObject({}))).judge);
}

function describe({ errors, warnings, summary }: CheckReport): Line[] {
  if (!summary)
    return [...errors.map((error) => finding(bad("error"), error)), bad(`${counted(errors.length, "error")}.`)];
  const { id, version, draw, blindGuess, blindGuessWithOpenAnswers: leaked } = summary;
  const parts = [counted(draw.criteria, "open question"), counted(draw.scenarios, "scenario")];
  if (draw.trials) parts.push(counted(draw.trials, "trial"));
  const ifLeaked = leaked > blindGuess ? `; with the open questions' answers in hand, ${describeChance(leaked)}` : "";
  return [
    ...warnings.map((warning) => finding(caution("warning"), warning)),
    [good(`${id} ${version} is sound`), warnings.length > 0 ? `, with ${counted(warnings.length, "warning")}.` : "."],
    `An exam has ${parts.join(", ")} and ${counted(draw.heldOut, "held-out probe")}.`,
    `How often the best blind guess is validated: ${describeChance(blindGuess)}${ifLeaked}.`,
  ];
}
