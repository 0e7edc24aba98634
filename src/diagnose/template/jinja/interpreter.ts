import { isDeepStrictEqual } from "node:util";
import { callMethod, contains, FILTERS, TESTS } from "./builtins.ts";
import { Interpreter, type Loop, type Node, parse, Scope, toData, toValue, type Value } from "./engine.ts";
import { GLOBALS } from "./globals.ts";

export function compile(text: string): (variables: Record<string, unknown>) => string {
  const program = parse(text);
  return (variables) => {
    const scope = new Scope();
    for (const [name, data] of Object.entries({ ...GLOBALS, ...variables })) scope.set(name, data);
    return String(new CloserToJinja().evaluate(program, scope).value);
  };
}

const known = (value: Value): Node => ({ type: "Known", value });

const COMPARISONS = new Map<string, (left: unknown, right: unknown) => boolean>([
  ["==", isDeepStrictEqual],
  ["!=", (left, right) => !isDeepStrictEqual(left, right)],
  ["in", (left, right) => contains(right, left)],
  ["not in", (left, right) => !contains(right, left)],
]);

/** Closes the gaps that real templates fall into, above all the silent ones, which would give a wrong verdict. */
class CloserToJinja extends Interpreter {
  readonly #loopBodies = new Set<Node[]>();
  /** What a pass through a loop wrote before `break` or `continue`. The engine would lose it. */
  #interrupted = "";

  override renderFor(loop: Loop, scope: Scope): string {
    this.#loopBodies.add(loop.body);
    const { iterable: of } = loop;
    const iterable: Node =
      of.type === "SelectExpression" ? { ...of, lhs: { type: "Iterable", of: of.lhs } } : { type: "Iterable", of };
    return super.renderFor({ ...loop, iterable }, scope) + this.#takeInterrupted();
  }

  override renderBlock(nodes: Node[], outer: Scope): string {
    // In Jinja, what one pass through a loop sets is gone in the next.
    const scope = this.#loopBodies.has(nodes) ? new Scope(outer) : outer;
    let output = this.#takeInterrupted();
    try {
      for (const node of nodes) output += super.renderBlock([node], scope);
      return output;
    } catch (signal) {
      this.#interrupted = output + this.#interrupted;
      throw signal;
    }
  }

  #takeInterrupted(): string {
    const output = this.#interrupted;
    this.#interrupted = "";
    return output;
  }

  override evaluate(node: Node | undefined, scope: Scope): Value {
    return (node && this.#evaluateOurselves(node, scope)) ?? super.evaluate(node, scope);
  }

  #evaluateOurselves(node: Node, scope: Scope): Value | undefined {
    const data = (of: Node) => toData(this.evaluate(of, scope));
    switch (node.type) {
      case "Known":
        return node.value;
      case "Iterable": {
        const sequence = this.evaluate(node.of, scope);
        return sequence.type === "UndefinedValue" ? toValue([]) : sequence;
      }
      case "TupleLiteral":
        return super.evaluate({ ...node, type: "ArrayLiteral" }, scope);
      case "BinaryExpression": {
        const compare = COMPARISONS.get(node.operator.value);
        return compare && toValue(compare(data(node.left), data(node.right)));
      }
      case "TestExpression": {
        const test = TESTS.get(node.test.value);
        return test && toValue(test(data(node.operand)) !== node.negate);
      }
      case "FilterExpression": {
        const { callee, args } =
          node.filter.type === "CallExpression" ? node.filter : { callee: node.filter, args: [] };
        const filter = callee.type === "Identifier" ? FILTERS.get(callee.value) : undefined;
        if (!filter) return undefined;
        const [positional, named] = this.evaluateArguments(args, scope);
        const options = Object.fromEntries([...named].map(([name, value]) => [name, toData(value)]));
        return toValue(filter(data(node.operand), positional.map(toData), options));
      }
      case "CallExpression": {
        const { callee } = node;
        if (callee.type !== "MemberExpression" || callee.computed || callee.property.type !== "Identifier") {
          return undefined;
        }
        const self = this.evaluate(callee.object, scope);
        const [args, named] = this.evaluateArguments(node.args, scope);
        const ours = named.size === 0 ? callMethod(self, callee.property.value, args) : undefined;
        const rest = named.size === 0 ? args.map(known) : node.args;
        return ours ?? super.evaluate({ ...node, callee: { ...callee, object: known(self) }, args: rest }, scope);
      }
      default:
        return undefined;
    }
  }
}
