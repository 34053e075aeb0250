// Runs a program in a network namespace that holds only loopback. Each port named leads to a Unix socket of the test's.
// Usage: unshare -rn node loopback-only.mjs '{"PORT": "SOCKET"}' COMMAND [ARGS...]
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [routes, command, ...args] = process.argv.slice(2);

execFileSync("ip", ["link", "set", "lo", "up"]);
for (const [port, path] of Object.entries(JSON.parse(routes))) {
  const server = createServer((socket) => pipeline(socket, connect(path), socket, () => {}));
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
}
const child = spawn(command, args, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
process.on("SIGTERM", () => child.kill());
