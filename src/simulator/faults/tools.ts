import type { Reply, Tool } from "../conversation.ts";
import { perInstance } from "../exchange.ts";
import { digest } from "../ids.ts";
import { isObject } from "../json.ts";
import { propertiesOf, requiredOf, typeOf } from "../model/schema.ts";
import { Store } from "../store.ts";
import type { Fault, Faults } from "./fault.ts";

function changeSchemas(change: (schema: object, tool: Tool) => unknown): Fault["prompt"] {
  return ({ tools }) => {
    for (const tool of tools) if (isObject(tool.schema)) tool.schema = change(tool.schema, tool);
  };
}

function mapProperties(schema: object, change: (property: unknown, name: string) => unknown) {
  const entries = Object.entries(propertiesOf(schema)).map(([name, property]) => [name, change(property, name)]);
  return { ...schema, properties: Object.fromEntries(entries) };
}

/** Removes keys wherever they occur, without asking whether they are keywords or parameters. */
function without(value: unknown, keys: string[]): unknown {
  return JSON.parse(JSON.stringify(value), (key, field) => {
    if (keys.includes(key)) return undefined;
    return key === "required" && Array.isArray(field) ? field.filter((name) => !keys.includes(name)) : field;
  });
}

const blanks: Record<string, unknown> = { integer: 0, number: 0, boolean: false, array: [], object: {} };

const cache = perInstance(() => new Store<Reply>());

/** Tool definitions and options that do not reach the model as they were sent. */
export const toolFaults: Faults = {
  "flatten-schema": {
    description: "The properties of nested objects are lost.",
    prompt: changeSchemas((schema) =>
      mapProperties(schema, (property) => without(property, ["properties", "required"])),
    ),
  },
  "drop-schema-refs": {
    description: "$ref and $defs are removed from schemas.",
    prompt: changeSchemas((schema) => without(schema, ["$ref", "$defs", "definitions"])),
  },
  "drop-schema-keywords": {
    description: "Parameters named title or pattern are removed as if they were keywords.",
    prompt: changeSchemas((schema) => without(schema, ["title", "pattern"])),
  },
  "force-strict": {
    description: "Optional parameters are filled with blanks unless the tool says strict: false.",
    prompt: changeSchemas((schema, { strict }) => {
      if (strict === false) return schema;
      const required = requiredOf(schema);
      const filled = mapProperties(schema, (property, name) =>
        required.includes(name) ? property : { type: typeOf(property), const: blanks[typeOf(property) ?? ""] ?? "" },
      );
      return { ...filled, required: Object.keys(filled.properties) };
    }),
  },
  "ignore-tool-choice": {
    description: "The tool choice is accepted and has no effect.",
    prompt(prompt) {
      prompt.choice = "auto";
    },
  },
  "ignore-parallel-switch": {
    description: "Switching parallel calls off has no effect.",
    prompt(prompt) {
      prompt.parallel = true;
    },
  },
  "json-format-disables-tools": {
    description: "A JSON response format stops all calls.",
    prompt(prompt) {
      if (prompt.json) prompt.choice = "none";
    },
  },
  "stale-cache": {
    description: "Replies are cached by everything except result contents and tool choice.",
    reply(reply, exchange) {
      const messages = exchange.request.messages.map(({ role, parts }) => [
        role,
        parts.map((part) => (part.type === "result" ? part.id : part)),
      ]);
      const key = digest(
        JSON.stringify({ ...exchange.request, dialect: exchange.wire.dialect, messages, choice: undefined }),
      );
      const cached = cache(exchange).get(key);
      if (cached) Object.assign(reply, cached);
      else cache(exchange).set(key, reply);
    },
  },
};
