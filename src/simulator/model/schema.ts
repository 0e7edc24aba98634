import type { Tool } from "../conversation.ts";
import { isObject, type JsonObject } from "../json.ts";

// Schemas can refer to themselves, so filling one has to stop somewhere.
const maxDepth = 16;
const maxValues = 2000;

const fields = (value: unknown): JsonObject => (isObject(value) ? value : {});
const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const propertiesOf = (schema: unknown) => fields(fields(schema).properties);
export const requiredOf = (schema: unknown) => items(fields(schema).required).map(String);

export function typeOf(schema: unknown): string | undefined {
  const types = [fields(schema).type].flat().filter((type) => typeof type === "string");
  return types.map((type) => type.toLowerCase()).find((type) => type !== "null");
}

export function firstStringParameter(tool: Tool): string | undefined {
  return Object.entries(propertiesOf(tool.schema)).find(([, schema]) => typeOf(schema) === "string")?.[0];
}

/** A value for each required parameter, taken from the schema alone. `guess` supplies free strings. */
export function requiredArguments(tool: Tool, guess: (name: string) => string | undefined = () => undefined) {
  let values = 0;

  const object = (schema: unknown, names: string[], depth: number): JsonObject =>
    Object.fromEntries(names.map((name) => [name, fill(propertiesOf(schema)[name], name, depth + 1)]));

  function fill(value: unknown, name: string, depth: number): unknown {
    if (depth > maxDepth || ++values > maxValues) return null;
    const schema = fields(value);
    if ("const" in schema) return schema.const;
    if (items(schema.enum).length > 0) return items(schema.enum)[0];
    if (typeof schema.$ref === "string") {
      const path = schema.$ref.split("/").slice(1);
      return fill(
        path.reduce((node, key) => fields(node)[key], tool.schema),
        name,
        depth + 1,
      );
    }
    const branches = items(schema.anyOf ?? schema.any_of ?? schema.oneOf ?? schema.allOf);
    if (branches.length > 0) {
      const constrained = branches.find((branch) => /"(?:const|enum|\$ref)":/.test(JSON.stringify(branch)));
      return fill(constrained ?? branches.find(typeOf), name, depth + 1);
    }
    switch (typeOf(schema) ?? (schema.properties ? "object" : "string")) {
      case "object":
        return object(schema, schema.required ? requiredOf(schema) : Object.keys(propertiesOf(schema)), depth);
      case "array":
        return schema.items ? [fill(schema.items, name, depth + 1)] : [];
      case "integer":
      case "number":
        return schema.minimum ?? 1;
      case "boolean":
        return true;
      default:
        return guess(name) ?? "unknown";
    }
  }

  return object(tool.schema, requiredOf(tool.schema), 0);
}
