// What generators put in a schema. Each entry is laid over a plain schema, and uses one keyword that the plain one lacks.

import type { JsonObject } from "../../src/kit.ts";

export type Keywords = Record<string, JsonObject>;

const property = (name: string, schema: JsonObject) => ({ properties: { [name]: schema } });

/** What strict mode takes too. `fixed` is the value of the constant. */
export const strictKeywords = (fixed: string): Keywords => ({
  $schema: { $schema: "http://json-schema.org/draft-07/schema#" },
  additionalProperties: { additionalProperties: false },
  const: property("kind", { type: "string", const: fixed }),
  "a list of types": property("note", { type: ["string", "null"] }),
  "anyOf with null": property("owner", { anyOf: [{ type: "string" }, { type: "null" }] }),
  "$defs and $ref": { $defs: { Bay: { type: "string" } }, ...property("bay", { $ref: "#/$defs/Bay" }) },
  title: { title: "Item" },
});

/** From zod, pydantic and MCP servers. */
export const jsonSchemaKeywords = (fixed: string): Keywords => ({
  ...strictKeywords(fixed),
  exclusiveMinimum: property("min", { type: "integer", exclusiveMinimum: 0 }),
  exclusiveMaximum: property("max", { type: "number", exclusiveMaximum: 9 }),
  multipleOf: property("step", { type: "number", multipleOf: 2 }),
  default: property("deep", { type: "boolean", default: false }),
  format: property("url", { type: "string", format: "uri" }),
  pattern: property("sku", { type: "string", pattern: "^\\w+$", minLength: 1 }),
  examples: property("tag", { type: "string", examples: ["a"] }),
  "an enum of numbers": property("size", { type: "integer", enum: [1, 2] }),
  oneOf: property("id", { oneOf: [{ type: "string" }, { type: "integer" }] }),
  uniqueItems: property("ids", { type: "array", items: { type: "string" }, uniqueItems: true }),
  propertyNames: property("env", { type: "object", propertyNames: { type: "string" } }),
  "nested additionalProperties": property("rows", {
    type: "array",
    items: { type: "object", additionalProperties: { type: "string" } },
  }),
});

/** From Google's SDKs. All are in the subset that Gemini documents for `parameters`. */
export const openApiKeywords = (): Keywords => ({
  "types in capitals": { type: "OBJECT", ...property("tags", { type: "ARRAY", items: { type: "STRING" } }) },
  nullable: property("note", { type: "string", nullable: true }),
  default: property("deep", { type: "boolean", default: false }),
  format: property("since", { type: "string", format: "date-time" }),
  minimum: property("min", { type: "integer", minimum: 1 }),
  anyOf: property("id", { anyOf: [{ type: "string" }, { type: "integer" }] }),
  propertyOrdering: property("spot", {
    type: "object",
    ...property("row", { type: "string" }),
    propertyOrdering: ["row"],
  }),
});
