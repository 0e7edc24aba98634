import { type Conversation, type JsonObject, type Tool, user } from "../../src/kit.ts";

export const only = (value: string) => ({ type: "string", enum: [value] });
export const allOf = (properties: JsonObject) => ({ type: "object", properties, required: Object.keys(properties) });

/** Asks for a call whose values the model can learn from the schema alone. */
export function askToCall(tool: Omit<Tool, "description">, which: number): Conversation {
  const task = `Call the ${tool.name} tool once. Give each required parameter its only allowed value, and omit the optional ones.`;
  return {
    messages: [user(which ? `${task} Do not explain.` : task)],
    tools: [{ ...tool, description: "Fetches an item." }],
  };
}
