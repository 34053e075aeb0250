import { existsSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createKeyFile, readKeyFile } from "../crypto/key-file.js";
import { pathsOf } from "../server/home.js";
import { UsageError } from "./output.js";

export const EXAMPLE_POLICY = "deployment-rules";
export const EXAMPLE_FOLDER = new URL(`../../examples/policies/${EXAMPLE_POLICY}/`, import.meta.url);

const settingsFor = (supervisor: string): string => `# Every key is optional. docs/operations.md describes them all.

supervisors:
  - did: ${supervisor}
    name: First supervisor

# relyingParties:
#   - { did: "did:key:z6Mk...", name: Deployment API }

# The example policy reads a risk signal. With no source for it, production changes are degraded.
# authorities:
#   risk-engine: { url: "http://127.0.0.1:9000/risk?agent={agent}" }

# Needed to serve beyond this machine, since credentials carry it.
# publicUrl: https://gate.example.com
`;

export interface NewHome {
  supervisor: string;
  supervisorKey: string;
  settings: string;
  policies: string;
}

/** Sets up a home with a first supervisor and, if it has no policies, the example. It overwrites nothing. */
export async function createHome(home: string): Promise<NewHome> {
  const { settings, policies, supervisorKey } = pathsOf(home);
  if (existsSync(settings)) throw new UsageError(`${settings} exists, so this home is already set up`);
  await mkdir(home, { recursive: true });
  const { did } = await (existsSync(supervisorKey) ? readKeyFile : createKeyFile)(supervisorKey);
  for (const file of existsSync(policies) ? [] : ["policy.yaml", "policy.md"]) {
    await cp(fileURLToPath(new URL(file, EXAMPLE_FOLDER)), join(policies, EXAMPLE_POLICY, file));
  }
  await writeFile(settings, settingsFor(did), { flag: "wx" });
  return { supervisor: did, supervisorKey, settings, policies };
}
