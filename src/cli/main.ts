#!/usr/bin/env node
import { run } from "./program.js";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

await run(process.argv.slice(2));
