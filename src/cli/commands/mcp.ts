import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { agentTools } from "../../client/agent-tools.js";
import { warn } from "../output.js";
import { AGENT_KEY, connectOptions, type RemoteOptions, remote } from "../remote.js";

export function register(program: Command): void {
  remote(program.command("mcp"), AGENT_KEY)
    .description(
      "Serves MCP on standard input and output, with tools to read the policy, apply, work through trials, answer, " +
        "collect, check status and ask for decisions. The key stays in this process.",
    )
    .action(async (options: RemoteOptions) => {
      const connect = await connectOptions(options);
      serveStdio(() => agentTools(connect, program.version() ?? ""));
      const { url, signer } = connect;
      warn(options.json ? JSON.stringify({ agent: signer.did, url }) : `Acting as ${signer.did} at ${url}`);
    });
}
