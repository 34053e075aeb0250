import { once } from "node:events";
import { stringifyExact } from "../../tools/exact-json.js";
import { linesOf, lineWriter } from "../lines.js";
import { startServer, stopServer } from "./server-process.js";
import { type OpenUpstream, withinGrace } from "./upstream.js";

/** Each connection is a process of its own. */
export function stdioUpstream(commandLine: string[]): OpenUpstream {
  return async (receive) => {
    const server = await startServer(commandLine, "inherit");
    const write = lineWriter(server.stdin);
    const reading = (async () => {
      for await (const line of linesOf(server.stdout)) await receive(line);
    })();
    return {
      send: (message) => write(stringifyExact(message)),
      ended: Promise.race([reading, once(server, "exit")]),
      async close() {
        const status = await stopServer(server);
        // The last answers may still be in the pipe, which a process that left the group may hold open.
        await withinGrace(reading);
        server.stdout.destroy();
        return status;
      },
    };
  };
}
