import { dirname, join } from "node:path";
import { loadPolicy } from "../../policy/load.js";
import { type Fault, InvalidFile, type Problem } from "../../policy/problems.js";
import { applyRules, type Ruling } from "../../policy/rules.js";
import { openYamlFile } from "../../policy/yaml-file.js";
import { counted } from "../../views/wording.js";
import { bad, caution, good, type JsonOption, type Line, print } from "../output.js";
import { situationOf, type TestCase, testCases } from "./test-cases.js";
import { caseErrors, caseWarnings } from "./test-faults.js";
import { causeOf, finding } from "./wording.js";

interface CaseResult {
  name: string;
  line: number;
  holds: boolean;
  expected: Partial<Ruling>;
  got: Ruling;
}

interface Report {
  file: string;
  passed: number;
  failed: number;
  cases: CaseResult[];
  warnings: Problem[];
  /** The rules that matched in no case. */
  untestedRules: string[];
}

export async function test(policyFile: string, casesFile: string | undefined, options: JsonOption): Promise<void> {
  const policy = await loadPolicy(policyFile);
  const file = casesFile ?? join(dirname(policyFile), "tests.yaml");
  const { value: given, warnings, locate } = await openYamlFile(file, testCases);
  const inCase = (index: number, faults: Iterable<Fault>): Problem[] =>
    locate([...faults].map((fault) => ({ ...fault, path: [index, ...fault.path] })));

  const errors = given.flatMap((each, index) => inCase(index, caseErrors(policy, each)));
  if (errors.length > 0) throw new InvalidFile(errors);

  const cases = given.map((each, index): CaseResult => {
    const got = applyRules(policy, situationOf(policy, each));
    const holds = meets(got, each);
    if (holds) warnings.push(...inCase(index, caseWarnings(policy, each, got)));
    const line = inCase(index, [{ path: [], message: "" }])[0]?.line ?? 0;
    return {
      name: each.name,
      line,
      holds,
      expected: { outcome: each.expect, rule: each.rule, reason: each.reason },
      got,
    };
  });

  const results = cases.flatMap(({ got }) => [...(got.restrictions ?? []), ...(got.observed ?? [])]);
  const matched = new Set(results.filter(({ evaluated }) => evaluated).map(({ rule }) => rule));
  const failed = cases.filter(({ holds }) => !holds).length;
  const report: Report = {
    file,
    passed: cases.length - failed,
    failed,
    cases,
    warnings: warnings.sort((a, b) => a.line - b.line),
    untestedRules: policy.rules.map(({ id }) => id).filter((id) => !matched.has(id)),
  };
  print(options, report, () => describe(report));
  if (failed > 0) process.exitCode = 1;
}

function meets(got: Ruling, { expect, rule = got.rule, reason }: TestCase): boolean {
  return got.outcome === expect && got.rule === rule && got.reason === (reason ?? got.reason);
}

function describe({ file, failed, cases, warnings, untestedRules }: Report): Line[] {
  const failures = cases.filter(({ holds }) => !holds);
  const all = counted(cases.length, "case");
  return [
    ...warnings.map((warning) => finding(caution("warning"), warning)),
    ...failures.flatMap(({ name, line, expected, got }): Line[] => {
      const cause = [expected.rule && `rule ${expected.rule}`, expected.reason].filter(Boolean).join(", ");
      return [
        [`${file}:${line}: `, bad("failed"), `: ${name}`],
        `  expected ${expected.outcome}${cause && ` (${cause})`}, got ${got.outcome} (${causeOf(got)})`,
      ];
    }),
    failed > 0 ? bad(`${failed} of ${all} failed.`) : good(`${all} passed.`),
    ...(untestedRules.length > 0 ? [`Rules that no case matches: ${untestedRules.join(", ")}.`] : []),
  ];
}
