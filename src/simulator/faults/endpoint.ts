import { invalid, Refusal } from "../refusal.ts";
import type { Wire } from "../wire/wire.ts";
import type { Fault, Faults } from "./fault.ts";

/** Refuses every request in the words of the dialect's vendor. */
function always(refusals: Record<Wire["vendor"], (model: string) => Refusal>): Fault["request"] {
  return ({ model }, { wire }) => {
    throw refusals[wire.vendor](model);
  };
}

const google = (type: string, fields: object) => ({
  details: [{ "@type": `type.googleapis.com/google.rpc.${type}`, ...fields }],
});

const overQuota = "You exceeded your current quota, please check your plan and billing details.";
const googleQuota = (limit: number, model: string, wait: string) =>
  `${overQuota}\n* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_requests, limit: ${limit}, model: ${model}\nPlease retry in ${wait}.`;

// Short waits keep a client's retries quick.
const headers = { "retry-after": "1", "retry-after-ms": "50" };

export const endpointFaults: Faults = {
  "bad-key": {
    description: "Every API key is refused.",
    request: always({
      openai: () => new Refusal(401, "Incorrect API key provided.", { code: "invalid_api_key" }),
      google: () =>
        invalid("API key not valid. Please pass a valid API key.", google("ErrorInfo", { reason: "API_KEY_INVALID" })),
      anthropic: () => new Refusal(401, "invalid x-api-key"),
      "bedrock-converse": () => new Refusal(403, "The security token included in the request is invalid."),
    }),
  },
  "no-quota": {
    description: "The account's quota is spent.",
    request: always({
      openai: () => new Refusal(429, overQuota, { code: "insufficient_quota" }),
      google: (model) =>
        new Refusal(429, googleQuota(0, model, "15h19m32s"), google("RetryInfo", { retryDelay: "55172s" })),
      anthropic: () => new Refusal(402, "Your credit balance is too low to access the Anthropic API."),
      "bedrock-converse": () =>
        invalid("Your request exceeds the service quota for your account.", {
          exception: "ServiceQuotaExceededException",
        }),
    }),
  },
  "no-model": {
    description: "No model name is known.",
    request: always({
      openai: (model) =>
        new Refusal(404, `The model \`${model}\` does not exist or you do not have access to it.`, {
          code: "model_not_found",
        }),
      google: (model) =>
        new Refusal(
          404,
          `models/${model} is not found for API version v1beta, or is not supported for generateContent.`,
        ),
      anthropic: (model) => new Refusal(404, `model: ${model}`),
      "bedrock-converse": () => invalid("The provided model identifier is invalid."),
    }),
  },
  "rate-limit": {
    description: "Requests get a 429 with a hint of when to retry. Give it a rate.",
    request: always({
      openai: (model) =>
        new Refusal(429, `Rate limit reached for ${model}. Please try again in 50ms.`, {
          code: "rate_limit_exceeded",
          headers,
        }),
      google: (model) =>
        new Refusal(429, googleQuota(60, model, "0.05s"), google("RetryInfo", { retryDelay: "0.05s" })),
      anthropic: () => new Refusal(429, "This request would exceed the rate limit for your organization.", { headers }),
      "bedrock-converse": () => new Refusal(429, "Too many requests, please wait before trying again."),
    }),
  },
  "chat-only": {
    description: "Models are served on /chat/completions alone.",
    request({ model }, { wire }) {
      if (wire.dialect === "openai-chat") return;
      throw invalid(`The model ${model} is not supported on this endpoint. Use /v1/chat/completions.`, {
        code: "unsupported_endpoint",
      });
    },
  },
  "cut-stream": { description: "Streams end halfway.", rules: { streamEnd: "cut" } },
  "refuse-temperature": {
    description: "A request that sets the temperature is refused.",
    request({ temperature }) {
      if (temperature === undefined) return;
      throw invalid("Unsupported parameter: 'temperature' is not supported with this model.", { param: "temperature" });
    },
  },
  "refuse-max-tokens": {
    description: "Chat refuses max_tokens and asks for max_completion_tokens.",
    request({ legacyCap }) {
      if (!legacyCap) return;
      throw invalid(
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        { param: "max_tokens", code: "unsupported_parameter" },
      );
    },
  },
};
