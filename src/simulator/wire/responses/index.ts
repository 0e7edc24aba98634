import { openAiSigning } from "../../families.ts";
import { invalid } from "../../refusal.ts";
import { openAiError } from "../errors.ts";
import { serverSentEvents } from "../streaming.ts";
import type { Wire } from "../wire.ts";
import { body, events, responseId } from "./reply.ts";
import { fields, parse } from "./request.ts";

export const responses: Wire = {
  dialect: "openai-responses",
  vendor: "openai",
  servedBy: "a few",
  lacks: ["error-flag"],
  path: /\/responses$/,
  requestIdHeader: "x-request-id",
  callIdPrefix: "call_",
  signing: openAiSigning,
  storedId: responseId,
  counting: {
    path: /\/responses\/input_tokens$/,
    body: (tokens) => ({ object: "response.input_tokens", input_tokens: tokens }),
  },
  fields,
  parse,
  body,
  events,
  frame: (all) => serverSentEvents(all),
  error: (refusal) => ({ body: openAiError(refusal) }),
  complaints: {
    idPattern: /^.{1,64}$/,
    orphanResult: (_, id) =>
      invalid(`No tool call found for function call output with call_id ${id}.`, { param: "input" }),
    missingResults: (_, [id]) => invalid(`No tool output found for function call ${id}.`, { param: "input" }),
  },
};
