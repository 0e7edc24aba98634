import { type Call, every, only, type Prompt, type Reply, type Request } from "../conversation.ts";
import { asObject, isObject, readJson, writeJson } from "../json.ts";
import { invalid, type Refusal } from "../refusal.ts";
import { serverError } from "./crashes.ts";
import { type Fault, type Faults, refuseIf } from "./fault.ts";

function inLaterStreams(change: (reply: Reply, call: Call) => void): Fault["reply"] {
  return (reply, { request }) => {
    const [call] = only("call", reply);
    if (call && request.stream && every("result", request.messages).length > 0) change(reply, call);
  };
}

const eachFreeformCall = (change: (call: Call) => Partial<Call>) => (reply: Reply) => {
  for (const call of only("call", reply)) if (call.freeform) Object.assign(call, change(call));
};

const hasResultImage = ({ messages }: Request) => every("result", messages).some(({ images }) => images.length > 0);

function dropResultImages({ messages }: Prompt): void {
  for (const result of every("result", messages)) result.images = [];
}

function refuseKeywords(keywords: string[], refusal: (keyword: string) => Refusal): Fault["request"] {
  return ({ tools }) => {
    const schemas = JSON.stringify(tools.map(({ schema }) => schema));
    const found = keywords.find((keyword) => schemas.includes(`"${keyword}":`));
    if (found) throw refusal(found);
  };
}

const shortenResults =
  (change: (text: string) => string): Fault["prompt"] =>
  ({ messages }) => {
    for (const result of every("result", messages))
      result.texts = result.texts.map((text) => (text.length > 2000 ? change(text) : text));
  };

/** Faults that only show in what agents send beyond a plain call and its result. */
export const agentFaults: Faults = {
  "echo-later-calls": {
    description: "After a result, a streamed call's values also come as text.",
    reply: inLaterStreams((reply, call) => {
      const text = `\n\n${Object.values(asObject(call.args)).join("\n\n")}\n\n`;
      reply.parts.splice(reply.parts.indexOf(call), 0, { type: "text", text });
    }),
  },
  "lose-later-calls": {
    description: "After a result, a streamed call is replaced by a sentence.",
    reply: inLaterStreams((reply) => {
      reply.parts = [...only("reasoning", reply), { type: "text", text: "Next I will use get_code." }];
      reply.stop = "end";
    }),
  },
  "garble-later-calls": {
    description: "After a result, a streamed call loses its arguments.",
    reply: inLaterStreams((_, call) => Object.assign(call, { args: "{}" })),
  },
  "repeat-later-calls": {
    description: "After a result, a streamed call comes twice.",
    reply: inLaterStreams((reply, call) => reply.parts.push({ ...call, id: `${call.id}2`, itemId: `${call.itemId}2` })),
  },
  "drop-result-images": { description: "An image in a result is left out.", prompt: dropResultImages },
  "stringify-result-images": {
    description: "An image in a result reaches the model as base64 text.",
    prompt(prompt) {
      for (const result of every("result", prompt.messages))
        result.texts = [...result.texts, ...result.images.map(writeJson)];
      dropResultImages(prompt);
    },
  },
  "blur-result-images": {
    description: "An image in a result is counted, but the model cannot read it.",
    prompt({ messages }) {
      for (const result of every("result", messages)) result.images = result.images.map(() => ({ type: "image" }));
    },
  },
  "crash-on-result-images": {
    description: "An image in a result gets a 500.",
    request(request) {
      if (hasResultImage(request)) throw serverError(500, "KeyError: 'text'");
    },
  },
  "no-vision": {
    description: "The model is shown no image, wherever it is.",
    prompt(prompt) {
      dropResultImages(prompt);
      for (const message of prompt.messages) message.parts = message.parts.filter(({ type }) => type !== "image");
    },
  },
  "reject-images": {
    description: "Every image is refused, with a 500 that says so.",
    request(request) {
      if (hasResultImage(request) || every("image", request.messages).length > 0)
        throw serverError(500, "This model is missing data required for image input.");
    },
  },
  "freeform-as-function": {
    description: "A call to a free-form tool comes back as a function call.",
    reply: eachFreeformCall(({ args }) => ({ freeform: false, args: writeJson({ input: args }) })),
  },
  "wrap-freeform-input": {
    description: "A free-form tool's input comes inside a JSON object.",
    reply: eachFreeformCall(({ args }) => ({ args: writeJson({ input: args }) })),
  },
  "lose-freeform-input": {
    description: "A free-form call has no input.",
    reply: eachFreeformCall(() => ({ args: "" })),
  },
  "drop-freeform-tools": {
    description: "Free-form tools never reach the model.",
    prompt(prompt) {
      prompt.tools = prompt.tools.filter(({ kind }) => kind !== "freeform");
    },
  },
  "drop-freeform-results": {
    description: "The results of free-form tools reach the model empty.",
    prompt({ messages }) {
      if (every("call", messages).some(({ freeform }) => freeform))
        for (const result of every("result", messages)) result.texts = [];
    },
  },
  "reject-freeform-calls": {
    description: "A history with a free-form call is refused.",
    request: refuseIf(
      ({ messages }) => every("call", messages).some(({ freeform }) => freeform),
      "Unknown input item type.",
    ),
  },
  "uncleaned-schemas": {
    description: "Keywords that Gemini's parameters lack are passed on, and its refusal comes in a 502.",
    request: refuseKeywords(["additionalProperties", "$schema", "exclusiveMinimum"], (keyword) => {
      const said = `Invalid JSON payload received. Unknown name "${keyword}" at 'tools[0].function_declarations[0].parameters'`;
      return serverError(502, `Upstream error 400: ${said}`);
    }),
  },
  "unsupported-keywords": {
    description: "The keyword format is openly refused.",
    request: refuseKeywords(["format"], (keyword) => invalid(`The schema keyword '${keyword}' is not supported.`)),
  },
  "drop-schema-const": {
    description: "const is removed from schemas.",
    prompt({ tools }) {
      for (const tool of tools)
        tool.schema &&= JSON.parse(JSON.stringify(tool.schema), (key, value) => (key === "const" ? undefined : value));
    },
  },
  "drop-versioned-schemas": {
    description: "A schema that has $schema is replaced by an empty one.",
    prompt({ tools }) {
      for (const tool of tools) if (isObject(tool.schema) && "$schema" in tool.schema) tool.schema = { type: "object" };
    },
  },
  "dedupe-results": {
    description: "Long results lose each line that repeats the one before.",
    prompt: shortenResults((text) => text.replace(/^(.+)(\n\1$)+/gm, "$1")),
  },
  "dedent-results": {
    description: "Long results lose their indentation.",
    prompt: shortenResults((text) => text.replace(/^ +/gm, "")),
  },
  "strip-result-comments": {
    description: "Long results lose their comment lines.",
    prompt: shortenResults((text) => text.replace(/^ *(#|\/\/).*\n/gm, "")),
  },
  "sample-result-lists": {
    description: "Lists in a long JSON result keep only their first and last three items.",
    prompt: shortenResults((text) => {
      const ends = (_: string, value: unknown) => (Array.isArray(value) ? value.toSpliced(3, value.length - 6) : value);
      const sampled = readJson(text, ends);
      return sampled === undefined ? text : writeJson(sampled);
    }),
  },
};
