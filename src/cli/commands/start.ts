import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { inviteSupervisor } from "../../server/enrolment.js";
import { pathsOf } from "../../server/home.js";
import { createHome } from "../new-home.js";
import { DEFAULT_PORT, type HomeOption, homeOption, jsonOption, portOption } from "../options.js";
import { faint, forShell, type Line, print, strong, table } from "../output.js";
import { serveUntilStopped } from "../serving.js";

export function register(program: Command): void {
  program
    .command("start")
    .summary("set up a home if need be, serve it, and say what to do next")
    .description("For trying the gate on this machine: init if need be, then serve, with a link into the console.")
    .addOption(homeOption())
    .addOption(portOption())
    .addOption(jsonOption())
    .action(async (options: HomeOption & { port: number }) => {
      if (!existsSync(pathsOf(options.home).settings)) await createHome(options.home);
      await serveUntilStopped(options, ({ gate, url }) => {
        // The link is offered only while there is one supervisor. Later ones are added with `supervisor add`.
        const invited = gate.settings.supervisors.length <= 1;
        const link = invited ? inviteSupervisor(gate) : `${gate.url}/console/`;
        print(options, { url, did: gate.did, console: link }, () => [
          [strong(`The gate is serving at ${url}`)],
          [faint(gate.keys.first)],
          "",
          invited
            ? "Open the console. This link makes your browser a supervisor, once, within 15 minutes:"
            : "The console:",
          `  ${link}`,
          "",
          "Be a candidate, in another terminal:",
          ...nextSteps(url),
          "",
          "Or watch the whole story: admission-gate demo",
        ]);
      });
    });
}

/** This very program. Outside a checkout, `npx` would ask the public registry for a name that is not ours. */
const MAIN = fileURLToPath(new URL("../main.js", import.meta.url));

function nextSteps(url: string): Line[] {
  const elsewhere = url.endsWith(`:${DEFAULT_PORT}`) ? [] : [`  export ADMISSION_GATE_URL=${url}`];
  return [
    `  alias admission-gate=${forShell(`node ${forShell(MAIN)}`)}`,
    ...elsewhere,
    ...table([
      ["  admission-gate keygen", faint("# writes key.json")],
      ['  admission-gate apply --statement "How I read the rules"', faint("# writes exam.yaml; fill it in")],
      ["  admission-gate trial next", faint("# starts the trial, if the exam has one")],
      ["  admission-gate respond", faint("# then approve it in the console")],
      ["  admission-gate collect", faint("# writes credential.json")],
    ]),
  ];
}
