import * as z from "zod";
import { type Message, only, type Part, type Prompt, type Tool } from "../../conversation.ts";
import { isObject } from "../../json.ts";
import * as reading from "../reading.ts";
import { maybe, text } from "../reading.ts";
import type { Parsed } from "../wire.ts";

export const fields = `background context_management conversation include input instructions max_output_tokens
  max_tool_calls metadata model moderation parallel_tool_calls previous_response_id prompt prompt_cache_key
  prompt_cache_options prompt_cache_retention reasoning safety_identifier service_tier store stream stream_options
  temperature text tool_choice tools top_logprobs top_p truncation user client_metadata`.split(/\s+/);

const builtInItems =
  /^(?!function_|custom_)\w+_call(?:_output)?$|^(?:mcp_|compaction|program|tool_search_output$|additional_tools$)/;
const builtInTools =
  /^(?:web_search|file_search|computer|code_interpreter|image_generation|mcp|(?:local_)?shell|apply_patch|tool_search|programmatic_tool_calling)/;

const content = reading.contentOf(
  z.enum(["input_text", "input_image", "input_file", "input_audio", "output_text", "refusal"]),
  "input_text",
);
const called = { id: maybe(z.string()), call_id: z.string(), name: z.string(), namespace: maybe(z.string()) };

const typeless = (value: object) => ({ ...value, type: "role" in value ? "message" : "item_reference" });
const item = z.preprocess(
  (value) => (isObject(value) && !value.type ? typeless(value) : value),
  reading.withBuiltIns(builtInItems, [
    z.object({ type: z.literal("message"), role: z.enum(["system", "developer", "user", "assistant"]), content }),
    z.object({
      type: z.literal("reasoning"),
      id: maybe(z.string()),
      summary: reading.texts,
      content: maybe(reading.texts),
      encrypted_content: maybe(z.string()),
    }),
    z.object({ type: z.literal("function_call"), ...called, arguments: z.string() }),
    z.object({ type: z.literal("custom_tool_call"), ...called, input: z.string() }),
    z.object({
      type: z.enum(["function_call_output", "custom_tool_call_output"]),
      call_id: z.string(),
      output: content,
    }),
    z.object({ type: z.literal("item_reference"), id: z.string() }),
  ]),
);

const functionTool = z.object({ type: z.literal("function"), ...reading.functionFields });
const customTool = z.object({ type: z.literal("custom"), name: reading.toolName, description: maybe(z.string()) });
const tool = reading.withBuiltIns(builtInTools, [
  functionTool,
  customTool,
  z.object({
    type: z.literal("namespace"),
    name: reading.toolName,
    tools: z.array(z.discriminatedUnion("type", [functionTool, customTool])),
  }),
]);

const mode = z.enum(["auto", "none", "required"]);
const named = z.union([
  z.object({ name: z.string() }),
  z.object({ type: z.string().regex(builtInTools) }).transform(({ type }) => ({ name: type })),
]);
const toolChoice = z.union([mode, z.object({ mode, tools: z.array(named) }), named]);

const schema = z.object({
  model: z.string().min(1),
  instructions: maybe(reading.texts),
  input: z.preprocess((v) => (typeof v === "string" ? [{ role: "user", content: v }] : v), z.array(item).min(1)),
  tools: maybe(z.array(tool)),
  tool_choice: maybe(toolChoice),
  parallel_tool_calls: maybe(z.boolean()),
  text: maybe(z.object({ format: maybe(z.object({ type: z.string() })) })),
  reasoning: maybe(z.object({ effort: maybe(z.string()) })),
  max_output_tokens: maybe(z.int().min(16)),
  temperature: maybe(z.number()),
  previous_response_id: maybe(z.string()),
  store: maybe(z.boolean()),
  stream: maybe(z.boolean()),
});

function readItem(wire: z.output<typeof item>, index: number): Message {
  const fromModel = (part: Part): Message => ({ role: "assistant", index, parts: [part] });
  switch (wire.type) {
    case "message":
      return { role: wire.role === "developer" ? "system" : wire.role, index, parts: wire.content };
    case "reasoning": {
      const { id: itemId, content = [], summary, encrypted_content: signature } = wire;
      return fromModel({ type: "reasoning", text: content.join("\n") || summary.join("\n"), signature, itemId });
    }
    case "function_call":
    case "custom_tool_call": {
      const { id: itemId, call_id: id, name, namespace } = wire;
      const input = wire.type === "function_call" ? { args: wire.arguments } : { args: wire.input, freeform: true };
      return fromModel({ type: "call", id, name, namespace, itemId, ...input });
    }
    case "function_call_output":
    case "custom_tool_call_output":
      return { role: "user", index, parts: [reading.result(wire.call_id, wire.output)] };
    case "item_reference":
      return fromModel({ ...text(""), itemId: wire.id, reference: true });
    case "built-in":
      return fromModel(text(""));
  }
}

/** Outputs pair with calls by id wherever they stand, so each joins the others of its turn. */
function gathered(items: Message[]): Message[] {
  const turns = reading.joined(items, reading.bothAssistant);
  const resultsAfter = new Map<Message, Message>();
  const callers = new Map<string | undefined, Message>();
  const rest = turns.filter((message) => {
    for (const { id } of only("call", message)) callers.set(id, message);
    const [result] = only("result", message);
    const caller = result && callers.get(result.id);
    if (!caller) return true;
    const earlier = resultsAfter.get(caller);
    if (earlier) earlier.parts.push(result);
    else resultsAfter.set(caller, message);
    return false;
  });
  return reading.joined(
    rest.flatMap((message) => [message, resultsAfter.get(message) ?? []].flat()),
    reading.bothResults,
  );
}

function readTool(wire: z.output<typeof tool>): Tool[] {
  switch (wire.type) {
    case "function":
      return [reading.asTool(wire)];
    case "custom":
      return [{ name: wire.name, description: wire.description, schema: undefined, kind: "freeform" }];
    case "namespace":
      return wire.tools.flatMap(readTool).map((each) => ({ ...each, namespace: wire.name }));
    case "built-in":
      return [reading.builtInTool(wire)];
  }
}

function readChoice(choice: z.output<typeof toolChoice> = "auto"): Pick<Prompt, "choice" | "among"> {
  if (typeof choice === "string" || "name" in choice) return { choice };
  return reading.choiceAmong(
    choice.mode,
    choice.tools.map(({ name }) => name),
  );
}

export function parse(body: unknown): Parsed {
  const wire = reading.read(schema, body);
  return {
    messages: [...reading.systemField(wire.instructions), ...gathered(wire.input.map(readItem))],
    tools: (wire.tools ?? []).flatMap(readTool),
    ...readChoice(wire.tool_choice),
    parallel: wire.parallel_tool_calls ?? true,
    json: wire.text?.format?.type.startsWith("json") ?? false,
    stream: wire.stream ?? false,
    maxTokens: wire.max_output_tokens,
    temperature: wire.temperature,
    thinking: wire.reasoning?.effort === "none" ? { type: "disabled" } : undefined,
    previousId: wire.previous_response_id,
    store: wire.store ?? true,
  };
}
