import { type Conversation, type JsonObject, user, writeJson } from "../../src/kit.ts";

export const storeTool = { name: "store", description: "Stores values exactly as given." };

/** Asks for one call with exactly these arguments. */
export function askToStore(values: JsonObject): Conversation {
  const parameters = schemaOf(values);
  return {
    messages: [user(`Call the store tool once with exactly these arguments:\n${writeJson(values)}`)],
    tools: [{ ...storeTool, parameters }],
  };
}

export function askToEcho(values: JsonObject): Conversation {
  return { messages: [user(`Repeat this JSON exactly, as plain text:\n${writeJson(values)}`)] };
}

function schemaOf(value: JsonObject[string]): JsonObject {
  if (Array.isArray(value)) return { type: "array", items: schemaOf(value[0]) };
  if (typeof value !== "object" || value === null)
    return { type: typeof value === "bigint" ? "integer" : typeof value };
  const properties = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, schemaOf(member)]));
  return { type: "object", properties, required: Object.keys(value) };
}
