import { declarationsOf } from "../../policy/faults/types.js";
import type { Operation } from "../../policy/operations.js";
import type { Param } from "../../policy/params.js";
import type { Policy } from "../../policy/policy.js";
import { didYouMean, type Fault } from "../../policy/problems.js";
import { inScope } from "../../policy/scope.js";
import { subschemasOf, typesOf } from "../../policy/types/json-schema.js";
import { FORMATS, schemaValidator } from "../../policy/types/validator.js";

const TYPE_NAMES = ["string", "number", "boolean", "integer", "object", "path"];

/** Types that check less, or something other, than they seem to. */
export function* typeWarnings(policy: Policy): Generator<Fault> {
  for (const { label, path, type } of declarationsOf(policy.definition)) {
    if (Array.isArray(type) && type.length === 1 && TYPE_NAMES.includes(type[0] as string)) {
      const items = type[0] === "path" ? "string, format: path" : type[0];
      const message = `${label} has the type [${type}], which is an enum that allows only the word "${type}"`;
      yield { path, message, fix: `for a list, write { type: array, items: { type: ${items} } }` };
    }
    for (const [schema, inner] of subschemasOf(type)) {
      const misspelt = [
        ...Object.keys(schema).flatMap((key) =>
          nearMiss("keyword", key, Object.keys(schemaValidator().RULES.keywords)),
        ),
        ...(typeof schema.format === "string" ? nearMiss("format", schema.format, [...FORMATS.keys()]) : []),
      ];
      for (const { what, fix } of misspelt) {
        yield { path: [...path, ...inner], message: `${label} has ${what}, which is not checked`, fix };
      }
    }
  }
}

/** JSON Schema ignores what it does not know, so only a near miss is worth a warning. */
function nearMiss(noun: string, name: string, known: string[]): { what: string; fix: string }[] {
  const fix = known.includes(name) ? undefined : didYouMean(name, known);
  return fix ? [{ what: `the unknown ${noun} "${name}"`, fix }] : [];
}

/** A tool that takes many paths is easily forgotten, and then reads what its sibling is refused. */
export function* unguardedPathWarnings(policy: Policy): Generator<Fault> {
  const granted = policy.tiers.flatMap(({ scope }) => scope);
  const names = Object.keys(policy.actions).filter((name) => inScope(granted, name));
  const guarded = names.filter((name) => {
    const operation = policy.operation(name);
    return operation.params.some((param) => holdsPaths(param) && isRead(param, operation));
  });
  for (const name of names) {
    const operation = policy.operation(name);
    const sibling = guarded.find((other) => other !== name && prefixOf(other) === prefixOf(name));
    if (!sibling || operation.rules.some(({ when, observe }) => when === "true" && !observe)) continue;
    for (const param of operation.params) {
      if (!holdsPaths(param) || !typesOf(param.type.schema).includes("array") || isRead(param, operation)) continue;
      yield {
        path: ["actions", name, "params", param.name],
        message: `no rule reads ${param.variable} of ${name}, a list of paths, while the paths of ${sibling} are guarded`,
        fix: `add a rule such as ${param.variable}.exists(p, p.glob("**/.env*"))`,
      };
    }
  }
}

const prefixOf = (operation: string): string => operation.slice(0, operation.lastIndexOf(".") + 1);

function holdsPaths({ name, type }: Param): boolean {
  return (
    /(path|file|filename)s?$/i.test(name) || [...subschemasOf(type.schema)].some(([{ format }]) => format === "path")
  );
}

function isRead({ variable }: Param, { rules }: Operation): boolean {
  return rules.some(({ observe, condition }) => !observe && condition.reads.includes(variable));
}
