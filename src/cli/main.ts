#!/usr/bin/env node
const args = process.argv.slice(2);

if (args[0] === "hook") {
  // A hook that ends with any status but 2 lets the tool run. This comes before the imports, which can fail too.
  process.on("exit", (status) => {
    if (status !== 0) process.exitCode = 2;
  });
  for (const signal of ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"]) process.on(signal, () => process.exit(2));
} else {
  // A reader such as `head` may close the pipe early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
}

const { run } = await import("./program.js");
await run(args);
