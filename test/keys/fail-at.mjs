// Loaded with --import. Kills the process just before its n-th write, sync, move or removal of a file, counted from 1.
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

let left = Number(process.env.FAIL_AT);
for (const name of ["mkdir", "writeFile", "open", "rename", "rm"]) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, "SIGKILL");
    return original(...args);
  };
}
syncBuiltinESMExports();
