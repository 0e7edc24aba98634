/** The second turn of a tool exchange, in the form that chat templates and OpenAI-style servers take. */

export interface ToolRound {
  calls: { id: string; city: string }[];
  results: { id: string; code: string }[];
}

/** Templates disagree on how a message is spelled, and servers spell it whichever way the template needs. */
export interface Shape {
  arguments: "object" | "string";
  /** The assistant's content beside its calls. */
  noText: "" | null;
  content: "string" | "parts";
}

export const QUESTION = "Get the access codes for both cities.";

// Some templates hold worked examples about Paris or Tokyo. Mistral's demand ids of nine letters and digits.
export const FIRST = { id: "callAAAA1", city: "Tromso", code: "K7Q2ZP" };
export const SECOND = { id: "callBBBB2", city: "Nagoya", code: "W4M9XD" };

const tool = {
  name: "get_code",
  description: "Returns the access code for a city.",
  parameters: {
    type: "object",
    properties: { city: { type: "string", description: "The name of the city." } },
    required: ["city"],
  },
};

export function conversation({ calls, results }: ToolRound, shape: Shape) {
  const content = (text: string) => (shape.content === "parts" ? [{ type: "text", text }] : text);
  const toolCalls = calls.map(({ id, city }) => ({
    id,
    type: "function",
    function: { name: tool.name, arguments: shape.arguments === "object" ? { city } : JSON.stringify({ city }) },
  }));
  return {
    tools: [{ type: "function", function: tool }],
    messages: [
      { role: "user", content: content(QUESTION) },
      { role: "assistant", content: shape.noText === null ? null : content(""), tool_calls: toolCalls },
      ...results.map(({ id, code }) => ({ role: "tool", tool_call_id: id, name: tool.name, content: content(code) })),
    ],
  };
}

export type TemplateInput = ReturnType<typeof conversation>;
