import { parseSync, Visitor } from "vite";

// Every mutant of a file is compiled into it at once, behind the switch in switch.ts, so that nothing is loaded twice.

const SHIFTED = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };
const MAX_ROUNDS = 2000;
const COMPARISONS = new Set(["===", "!==", ...Object.keys(SHIFTED)]);

const isPredicate = ({ type, operator }) =>
  (type === "BinaryExpression" && COMPARISONS.has(operator)) || (type === "UnaryExpression" && operator === "!");
const isCall = (node) => (node.type === "AwaitExpression" ? node.argument : node).type === "CallExpression";
const throws = (node) => (node.type === "BlockStatement" ? node.body.at(-1) : node)?.type === "ThrowStatement";

/** Returns the instrumented source, and its mutants. A mutant's `id` leaves out the line, so that it outlives edits nearby. */
export function instrument(file, source) {
  const mutants = [];
  const edits = [];

  function add({ start, end }, change) {
    const what = `${change}: ${source.slice(start, end).replace(/\s+/g, " ").slice(0, 120)}`;
    const id = `${file} ${what} #${mutants.filter((earlier) => earlier.what === what).length}`;
    mutants.push({ id, file, line: source.slice(0, start).split("\n").length, what });
    return JSON.stringify(id);
  }
  // Outer nodes are visited first, so of two edits in one place the earlier opens first and closes last.
  function wrap({ start, end }, before, after) {
    edits.push({ at: start, text: before, order: edits.length }, { at: end, text: after, order: -1 - edits.length });
  }
  function force(node, ...values) {
    for (const value of values) wrap(node, `__mutant.force(${add(node, `always ${value}`)}, ${value}, `, ")");
  }
  function forcePredicate(node) {
    if (node && isPredicate(node)) force(node, true, false);
  }
  // No timeout interrupts a loop that never yields.
  function bound(loop) {
    wrap(loop, "{ let __rounds = 0; ", " }");
    wrap(loop.body, `{ if (++__rounds > ${MAX_ROUNDS}) throw new Error("The mutant loops."); `, " }");
  }

  new Visitor({
    ForStatement: bound,
    WhileStatement: bound,
    // A guard that always throws would be caught by any test at all, and only flatter the score.
    IfStatement: ({ test, consequent }) => (throws(consequent) ? force(test, false) : force(test, false, true)),
    ConditionalExpression: ({ test }) => force(test, false, true),
    ReturnStatement: ({ argument }) => forcePredicate(argument),
    ArrowFunctionExpression: ({ body }) => forcePredicate(body),
    VariableDeclarator: ({ init }) => forcePredicate(init),
    LogicalExpression({ operator, left, right }) {
      if (operator === "??") return;
      for (const operand of [left, right]) if (operand.operator !== operator) force(operand, operator === "&&");
    },
    BinaryExpression(node) {
      const { operator, left } = node;
      if (!SHIFTED[operator]) return;
      const id = add(node, `${operator} to ${SHIFTED[operator]}`);
      wrap(node, `__mutant.shift(${id}, ${operator.endsWith("=")}, (a, b) => a ${operator} b, `, ")");
      const at = source.indexOf(operator, left.end);
      edits.push({ at, text: ",", order: 0, replaces: operator.length });
    },
    ExpressionStatement(node) {
      if (isCall(node.expression)) wrap(node, `{ if (__mutant.force(${add(node, "dropped")}, false, true)) `, " }");
    },
  }).visit(parseSync(file, source).program);

  let code = source;
  for (const { at, text, replaces = 0 } of edits.sort((a, b) => b.at - a.at || b.order - a.order))
    code = code.slice(0, at) + text + code.slice(at + replaces);
  return { code, mutants };
}
