// The conformance suite imports `globSync`, which Node 20 lacks, for a command that is not used here.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, next) {
  const isSuite = specifier === "fs" && context.parentURL.includes("/conformance/dist/");
  return next(isSuite ? 'data:text/javascript,export * from "node:fs"; export let globSync;' : specifier, context);
}
