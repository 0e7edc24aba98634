/** The parts of @huggingface/jinja that we extend. It exports its interpreter, but not the types of what is inside. */
import * as jinja from "@huggingface/jinja";

export interface Value {
  type: string;
  value: unknown;
}

export type Node =
  | { type: "Identifier"; value: string }
  | { type: "TupleLiteral" | "ArrayLiteral"; value: Node[] }
  | { type: "BinaryExpression"; operator: { value: string }; left: Node; right: Node }
  | { type: "MemberExpression"; object: Node; property: Node; computed: boolean }
  | { type: "CallExpression"; callee: Node; args: Node[] }
  | { type: "FilterExpression"; operand: Node; filter: Node }
  | { type: "TestExpression"; operand: Node; negate: boolean; test: { value: string } }
  | { type: "SelectExpression"; lhs: Node; test: Node }
  // Ours: a value already worked out, and a sequence that may be undefined.
  | { type: "Known"; value: Value }
  | { type: "Iterable"; of: Node };

export interface Loop {
  iterable: Node;
  body: Node[];
}

export interface Scope {
  tests: ReadonlyMap<string, (...values: Value[]) => boolean>;
  set(name: string, value: unknown): Value;
}

interface Internals {
  evaluate(node: Node | undefined, scope: Scope): Value;
  evaluateArguments(nodes: Node[], scope: Scope): [Value[], Map<string, Value>];
  renderBlock(nodes: Node[], scope: Scope): string;
  renderFor(loop: Loop, scope: Scope): string;
}

export const Interpreter = jinja.Interpreter as unknown as new () => Internals;
export const Scope = jinja.Environment as unknown as new (parent?: Scope) => Scope;

export function parse(text: string): Node {
  const tokens: { type: string; value: string }[] = jinja.tokenize(text.replace(/\r\n?/g, "\n"), {
    lstrip_blocks: true,
    trim_blocks: true,
  });
  // The parser knows no test with an argument, but `is sameas false` is `is false`.
  const known = tokens.filter(
    ({ type, value }, i) =>
      !(type === "Identifier" && value === "sameas" && /^(true|false|none)$/.test(tokens[i + 1]?.value ?? "")),
  );
  return jinja.parse(known) as unknown as Node;
}

export const toValue = (data: unknown): Value => new Scope().set("value", data);

export function toData({ type, value }: Value): unknown {
  if (type === "NullValue") return null;
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, toData(item)]));
  return Array.isArray(value) ? value.map(toData) : value;
}
