import { claudeSigning, geminiSigning, openAiSigning } from "../../families.ts";
import { invalid } from "../../refusal.ts";
import { googleError, openAiError } from "../errors.ts";
import { serverSentEvents } from "../streaming.ts";
import type { Wire } from "../wire.ts";
import { body, events } from "./reply.ts";
import { fields, parse } from "./request.ts";

export const chat: Wire = {
  dialect: "openai-chat",
  vendor: "openai",
  servedBy: "everyone",
  lacks: ["error-flag"],
  path: /(?:\/deployments\/(?<model>[^/]+))?\/chat\/completions$/,
  requestIdHeader: "x-request-id",
  callIdPrefix: "call_",
  signing: (model, { chat: { carrier } }) =>
    geminiSigning(model) ??
    (carrier === "reasoning_details" ? (claudeSigning(model) ?? openAiSigning(model)) : undefined),
  fields,
  parse,
  body,
  events,
  frame(all) {
    const { contentType, chunks } = serverSentEvents(all);
    return { contentType, chunks: [...chunks, "data: [DONE]\n\n"] };
  },
  // Google's compatible endpoint wraps its errors in an array.
  error: (refusal, profile) => ({
    body: refusal.particulars.fromGoogle || profile?.googleErrors ? [googleError(refusal)] : openAiError(refusal),
  }),
  complaints: {
    idPattern: /./,
    orphanResult: (at) =>
      invalid(
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
        { param: `messages.[${at}].role` },
      ),
    unknownId: (at, id) =>
      invalid(`Invalid parameter: 'tool_call_id' of '${id}' not found in 'tool_calls' of previous message.`, {
        param: `messages.[${at}].tool_call_id`,
      }),
    repeatedResult: (at, id) =>
      invalid(`Invalid parameter: Duplicate value for 'tool_call_id' of '${id}'.`, {
        param: `messages.[${at}].tool_call_id`,
      }),
    missingResults: (_, ids) =>
      invalid(
        `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${ids.join(", ")}`,
        { param: "messages" },
      ),
  },
};
