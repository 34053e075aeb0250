import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { onTestFinished } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { BIN } from "./cli.js";
import { scratch } from "./scratch.js";

export async function newKey() {
  const file = join(scratch(), "key.json");
  return { file, signer: await createKeyFile(file) };
}

/** The official SDK's client, talking to the built command until the test ends. */
export async function mcpClient(args, env) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, ...args], env, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  return client;
}
