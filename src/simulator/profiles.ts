import { didYouMean } from "../suggest.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { only, type Request, steps } from "./conversation.ts";
import { isObject } from "./json.ts";
import { invalid, type Refusal } from "./refusal.ts";
import type { Wire } from "./wire/wire.ts";

/** Where vendors differ on Chat Completions, which nearly all of them serve. */
export interface ChatStyle {
  /**
   * Where reasoning and signatures travel: OpenRouter's `reasoning_details`, DeepSeek's `reasoning_content` alone, or
   * Google's `extra_content` with reasoning under either of its common names.
   */
  carrier: "extra_content" | "reasoning_content" | "reasoning_details";
  /** `content` beside calls. */
  noContent: null | "" | undefined;
  /** The delta that comes with the finish reason. */
  closingDelta: object;
  usage: "own-chunk" | "with-finish" | "second-finish" | "every-chunk";
  /** Each call streams whole, in one delta. */
  wholeCalls?: boolean;
  /** Streamed calls have no index, and the stream finishes with `stop`. */
  unindexed?: boolean;
  /** As at Mistral: tools and calls need no `type`, `tool_calls` may be empty, and `any` means `required`. */
  loose?: boolean;
}

/** How one vendor serves its dialects. */
export interface Profile {
  /** Sample names. The first shows the most of the vendor's behaviour. */
  models: [string, ...string[]];
  chat: ChatStyle;
  /** Its answer to a top-level field that the dialect lacks. Without one, such fields are ignored. */
  unknownField?(name: string): Refusal;
  /** Fields that it takes besides the dialect's. */
  extraFields?: string[];

  /** Its errors have Google's envelope in every dialect. */
  googleErrors?: boolean;
  /** A router: the name under which it reports the host that served a request. */
  host?: string;
  /** Calls may come back without ids, and then pair by order. */
  optionalIds?: boolean;
  /** Where a dialect has a field for a signature, readable reasoning gets an id in it. */
  reasoningIds?: boolean;
  /** Whether the model reasons in plain text. By default its name decides. */
  reasonsOpenly?(request: Pick<Request, "model" | "thinking">): boolean;
  /** Throws the refusals that are this vendor's alone. */
  check?(request: Request): void;
}

const plainChat: ChatStyle = { carrier: "extra_content", noContent: null, closingDelta: {}, usage: "own-chunk" };

/** An inference server or a host of open models: the plain protocol, with any extra field ignored. */
const anyHost: Profile = {
  models: ["sim-1", "gemini-3.8-flash", "gemini-2.5-flash", "claude-sonnet-4-6", "gpt-5.5", "deepseek-v4"],
  chat: plainChat,
};

const mistral: Profile = { ...anyHost, chat: { ...plainChat, loose: true } };

const google: Profile = {
  models: ["gemini-3.8-flash", "gemini-2.5-flash"],
  chat: { ...plainChat, noContent: undefined, usage: "every-chunk", wholeCalls: true, unindexed: true },
  unknownField: (name) => invalid(`Invalid JSON payload received. Unknown name "${name}": Cannot find field.`),
  extraFields: ["extra_body"],
  googleErrors: true,
  optionalIds: true,
};

const deepSeekThinks = ({ model, thinking }: Pick<Request, "model" | "thinking">) =>
  thinking ? thinking.type !== "disabled" : model !== "deepseek-chat";

function checkDeepSeek(request: Request): void {
  if (!deepSeekThinks(request) || request.tools.length === 0) return;
  if (request.choice !== "auto" && request.choice !== "none") {
    throw invalid("Thinking mode does not support this tool_choice");
  }
  if (steps(request.messages).some(({ message }) => only("reasoning", message).length === 0)) {
    throw invalid("The `reasoning_content` in the thinking mode must be passed back to the API.");
  }
}

export const profiles = {
  openai: {
    models: ["gpt-5.5", "gpt-4.1"],
    chat: plainChat,
    unknownField: (name) => invalid(`Unknown parameter: '${name}'.`, { param: name, code: "unknown_parameter" }),
  },
  anthropic: {
    models: ["claude-sonnet-4-6", "claude-haiku-4-5"],
    chat: plainChat,
    unknownField: (name) => invalid(`${name}: Extra inputs are not permitted`),
  },
  google,
  "google-openai": google,
  openrouter: {
    models: ["anthropic/claude-sonnet-4.6", "google/gemini-3.8-flash", "openai/gpt-5.5", "deepseek/deepseek-v4-pro"],
    chat: { ...plainChat, carrier: "reasoning_details", closingDelta: { content: "" }, usage: "second-finish" },
    host: "Simulated",
  },
  deepseek: {
    models: ["deepseek-v4-pro", "deepseek-v4-flash"],
    chat: {
      carrier: "reasoning_content",
      noContent: "",
      closingDelta: { content: "", reasoning_content: null },
      usage: "with-finish",
    },
    reasoningIds: true,
    reasonsOpenly: deepSeekThinks,
    check: checkDeepSeek,
  },
  "bedrock-converse": { models: ["us.anthropic.claude-sonnet-4-6", "us.amazon.nova-2-lite-v1:0"], chat: plainChat },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof profiles;

export const sampleModels = (profile: Profile = anyHost) => profile.models;

export function namedProfile(name: string): Profile {
  if (Object.hasOwn(profiles, name)) return profiles[name as ProfileName];
  throw new UsageError(`Unknown profile "${oneLine(name)}". ${didYouMean(name, Object.keys(profiles))}`);
}

// Google's own chat streams break the protocol, so they are served only when the profile is asked for by name.
const conformingGoogle: Profile = { ...google, chat: plainChat };

/** The vendor that a gateway would take itself to be talking to. */
export function expectedProfile(wire: Wire, model: string, body?: unknown): Profile {
  if (wire.servedBy === "its vendor") return profiles[wire.vendor];
  if (/^deepseek-(?:v\d|chat|reasoner|flash|pro)[^/:]*$/.test(model)) return profiles.deepseek;
  if (/^(?:anthropic|openai|deepseek)\//.test(model)) return profiles.openrouter;
  if (model.includes("/") || (isObject(body) && "provider" in body)) return anyHost;
  if (wire.servedBy === "a few" || /^(?:gpt-|o)\d/.test(model)) return profiles[wire.vendor];
  if (/^(?:mis|mix|pix|minis|magis|codes|devs|vox)tral-/.test(model)) return mistral;
  return model.startsWith("gemini-") ? conformingGoogle : anyHost;
}
