import type { AdaptationId } from "../dialects/adaptations.ts";
import type { DialectId } from "../dialects/index.ts";
import type { Omissions } from "../experiment/omissions.ts";
import type { JsonObject } from "../json.ts";

export interface Preset {
  /** The base URL for each dialect that the provider speaks. The first is its default. */
  baseUrls: Partial<Record<DialectId, string>>;
  apiKeyEnv: string;
  /** A local server, which may run without a key. */
  keyOptional?: true;
  auth?: "bearer" | "api-key";
  /** Without the key, AWS credentials sign the request. */
  sigv4?: true;
  /** Refusals known in advance, which saves the requests that would find them. */
  adaptations?: AdaptationId[];
  /** The vendor asks for results in call order, so pairing by position breaks no promise. */
  wantsCallOrder?: true;
  omissions?: Omissions;
  /** The fields that make a router refuse an option which it would otherwise drop. */
  insistOnOptions?: JsonObject;
  /** Other addresses that the vendor is known by. They get no key. */
  otherUrls?: string[];
}

const chat = (url: string) => ({ "openai-chat": url });
const openai = (url: string) => ({ "openai-chat": url, "openai-responses": url });
const allThree = (url: string) => ({ ...openai(url), anthropic: url });

const region = "${AWS_REGION:-us-east-1}";
const mantle = `https://bedrock-mantle.${region}.api.aws`;
const runtime = `https://bedrock-runtime.${region}.amazonaws.com`;
const aws = { apiKeyEnv: "AWS_BEARER_TOKEN_BEDROCK", sigv4: true } as const;
const google = "https://generativelanguage.googleapis.com/v1beta";
const vertex = "https://aiplatform.googleapis.com/v1beta1/projects/${GOOGLE_CLOUD_PROJECT}/locations/global";
const reasoningDefaults: AdaptationId[] = ["no-temperature", "max-completion-tokens"];
const deepSeekResponses = "https://api-docs.deepseek.com/guides/responses_api";
const googleOmissions: Omissions = { "json-schema": "https://github.com/googleapis/js-genai/blob/main/src/types.ts" };
const ollamaOmissions: Omissions = {
  "tool-choice": "https://docs.ollama.com/api/openai-compatibility",
  "parallel-switch": "https://docs.ollama.com/api/openai-compatibility",
  "stored-responses": "https://docs.ollama.com/api/openai-compatibility",
};
const chatSdk = (repository: string) => `https://github.com/${repository}/blob/main/src/resources/chat/completions.ts`;
const mistralSdk = (type: string) =>
  `https://github.com/mistralai/client-ts/blob/main/src/models/components/${type}.ts`;

const table = {
  anthropic: {
    baseUrls: { anthropic: "https://api.anthropic.com/v1", ...chat("https://api.anthropic.com/v1") },
    apiKeyEnv: "ANTHROPIC_API_KEY",
  },
  apiyi: {
    baseUrls: { ...allThree("https://api.apiyi.com/v1"), gemini: "https://api.apiyi.com/v1beta" },
    apiKeyEnv: "APIYI_API_KEY",
  },
  azure: {
    baseUrls: openai("${AZURE_OPENAI_ENDPOINT}/openai/v1"),
    apiKeyEnv: "AZURE_OPENAI_API_KEY",
    auth: "api-key",
    adaptations: reasoningDefaults,
  },
  bedrock: {
    baseUrls: { ...openai(`${mantle}/openai/v1`), anthropic: `${mantle}/anthropic/v1`, "bedrock-converse": runtime },
    ...aws,
  },
  "bedrock-converse": { baseUrls: { "bedrock-converse": runtime, ...chat(`${runtime}/openai/v1`) }, ...aws },
  cerebras: { baseUrls: chat("https://api.cerebras.ai/v1"), apiKeyEnv: "CEREBRAS_API_KEY" },
  deepinfra: {
    baseUrls: { ...chat("https://api.deepinfra.com/v1/openai"), anthropic: "https://api.deepinfra.com/anthropic/v1" },
    apiKeyEnv: "DEEPINFRA_API_KEY",
  },
  deepseek: {
    baseUrls: { ...openai("https://api.deepseek.com"), anthropic: "https://api.deepseek.com/anthropic/v1" },
    apiKeyEnv: "DEEPSEEK_API_KEY",
    omissions: { "parallel-switch": deepSeekResponses, "stored-responses": deepSeekResponses },
  },
  fireworks: { baseUrls: chat("https://api.fireworks.ai/inference/v1"), apiKeyEnv: "FIREWORKS_API_KEY" },
  google: {
    baseUrls: { gemini: google, "gemini-interactions": google, ...chat(`${google}/openai`) },
    apiKeyEnv: "GEMINI_API_KEY",
    omissions: googleOmissions,
  },
  "google-openai": { baseUrls: chat(`${google}/openai`), apiKeyEnv: "GEMINI_API_KEY", omissions: googleOmissions },
  groq: { baseUrls: chat("https://api.groq.com/openai/v1"), apiKeyEnv: "GROQ_API_KEY" },
  lightning: { baseUrls: chat("https://lightning.ai/api/v1"), apiKeyEnv: "LIGHTNING_API_KEY" },
  litellm: { baseUrls: allThree("http://localhost:4000/v1"), apiKeyEnv: "LITELLM_API_KEY", keyOptional: true },
  llamacpp: { baseUrls: allThree("http://localhost:8080/v1"), apiKeyEnv: "LLAMA_API_KEY", keyOptional: true },
  lmstudio: { baseUrls: openai("http://127.0.0.1:1234/v1"), apiKeyEnv: "LMSTUDIO_API_KEY", keyOptional: true },
  minimax: {
    baseUrls: { anthropic: "https://api.minimax.io/anthropic/v1", ...chat("https://api.minimax.io/v1") },
    apiKeyEnv: "MINIMAX_API_KEY",
  },
  mistral: {
    baseUrls: chat("https://api.mistral.ai/v1"),
    apiKeyEnv: "MISTRAL_API_KEY",
    omissions: {
      "missing-index": mistralSdk("toolcall"),
      "untyped-call": mistralSdk("toolcall"),
      "content-parts": mistralSdk("deltamessage"),
    },
  },
  moonshot: {
    baseUrls: chat("https://api.moonshot.ai/v1"),
    apiKeyEnv: "MOONSHOT_API_KEY",
    adaptations: ["no-temperature"],
  },
  novita: { baseUrls: chat("https://api.novita.ai/openai/v1"), apiKeyEnv: "NOVITA_API_KEY" },
  ollama: {
    baseUrls: allThree("http://localhost:11434/v1"),
    apiKeyEnv: "OLLAMA_API_KEY",
    keyOptional: true,
    omissions: ollamaOmissions,
    otherUrls: ["http://127.0.0.1:11434"],
  },
  "ollama-cloud": { baseUrls: chat("https://ollama.com/v1"), apiKeyEnv: "OLLAMA_API_KEY", omissions: ollamaOmissions },
  openai: {
    baseUrls: openai("https://api.openai.com/v1"),
    apiKeyEnv: "OPENAI_API_KEY",
    adaptations: reasoningDefaults,
  },
  openrouter: {
    baseUrls: allThree("https://openrouter.ai/api/v1"),
    apiKeyEnv: "OPENROUTER_API_KEY",
    auth: "bearer",
    insistOnOptions: { provider: { require_parameters: true } },
  },
  parasail: { baseUrls: chat("https://api.parasail.io/v1"), apiKeyEnv: "PARASAIL_API_KEY" },
  sambanova: {
    baseUrls: allThree("https://api.sambanova.ai/v1"),
    apiKeyEnv: "SAMBANOVA_API_KEY",
    omissions: { "parallel-switch": chatSdk("sambanova/sambanova-typescript") },
  },
  together: {
    baseUrls: chat("https://api.together.ai/v1"),
    apiKeyEnv: "TOGETHER_API_KEY",
    // Its SDK has no such parameter.
    omissions: { "parallel-switch": chatSdk("togethercomputer/together-typescript") },
    otherUrls: ["https://api.together.xyz"],
  },
  vercel: { baseUrls: allThree("https://ai-gateway.vercel.sh/v1"), apiKeyEnv: "AI_GATEWAY_API_KEY" },
  vertex: {
    baseUrls: { gemini: `${vertex}/publishers/google`, ...chat(`${vertex}/endpoints/openapi`) },
    apiKeyEnv: "VERTEX_ACCESS_TOKEN",
    omissions: googleOmissions,
    auth: "bearer",
    wantsCallOrder: true,
  },
  "vertex-express": {
    baseUrls: { gemini: "https://aiplatform.googleapis.com/v1/publishers/google" },
    apiKeyEnv: "VERTEX_API_KEY",
    omissions: googleOmissions,
    wantsCallOrder: true,
  },
  vllm: { baseUrls: allThree("http://localhost:8000/v1"), apiKeyEnv: "VLLM_API_KEY", keyOptional: true },
  xai: { baseUrls: openai("https://api.x.ai/v1"), apiKeyEnv: "XAI_API_KEY" },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof table;
export const presets: Record<PresetName, Preset> = table;
export const presetNames = Object.keys(table) as PresetName[];
