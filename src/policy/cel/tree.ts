import { type ASTNode, parse } from "@marcbachmann/cel-js";
import { allowsSeveralTypes, itemSchemaOf, type JsonSchema, memberSchemaOf } from "../types/json-schema.js";
import { accessAt, callAt, childrenOf, type Variable, type Visit, visit } from "./syntax.js";

/** The declared types of parameters and signals. A variable that is absent may be of any type. */
export type VariableTypes = ReadonlyMap<Variable, JsonSchema>;

/** A variable, or a member of one: `signals.order.status` has the keys ["status"]. */
export interface Member {
  variable: Variable;
  keys: string[];
}

/** A parsed expression, with what each name in it refers to. */
export class Tree {
  readonly root: ASTNode;
  /** Parents first. */
  readonly nodes: Visit[];
  readonly #visits: Map<ASTNode, Visit>;

  /** Throws CEL's `ParseError`. */
  constructor(source: string) {
    this.root = parse(source).ast;
    this.nodes = visit(this.root);
    this.#visits = new Map(this.nodes.map((each) => [each.node, each]));
  }

  at(node: ASTNode): Visit {
    return this.#visits.get(node) ?? { node };
  }

  /** Each use of a variable, followed as far as its keys are written out. */
  members(): Member[] {
    const keysAbove = ({ node, parent }: Visit): string[] => {
      const access = parent && accessAt(parent);
      return parent && access?.owner === node && typeof access.key === "string"
        ? [access.key, ...keysAbove(this.at(parent))]
        : [];
    };
    return this.nodes.flatMap((use) => (use.variable ? [{ variable: use.variable, keys: keysAbove(use) }] : []));
  }

  /** The declared type of a node's value, followed through members, items and local names. */
  schemaAt(node: ASTNode, types: VariableTypes): JsonSchema | undefined {
    const { variable, local } = this.at(node);
    if (variable) return types.get(variable);
    if (local) {
      const source = this.schemaAt(local.source, types);
      return local.isItem ? itemSchemaOf(source) : source;
    }
    const access = accessAt(node);
    if (access) return memberSchemaOf(this.schemaAt(access.owner, types), access.key);
    const { name, args = [] } = callAt(node) ?? {};
    if (name === "filter") return { type: "array", items: itemSchemaOf(this.schemaAt(args[0] as ASTNode, types)) };
    return name === "map" ? { type: "array", items: this.schemaAt(args.at(-1) as ASTNode, types) } : undefined;
  }

  /** Whether the author expects values of another type here: by writing `null` or `dyn()`, or by declaring several types. */
  isMixed(node: ASTNode, types: VariableTypes): boolean {
    if (node.op === "value") return node.args === null;
    if (callAt(node)?.name === "dyn") return true;
    if (node.op === "list") return childrenOf(node).some((item) => this.isMixed(item, types));
    if (node.op === "?:") return node.args.slice(1).some((branch) => this.isMixed(branch, types));
    return allowsSeveralTypes(this.schemaAt(node, types));
  }
}
