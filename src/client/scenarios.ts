// The conversations that canary holds with a client, for each vendor that it can play.

import type { DialectId } from "../dialects/index.ts";
import { type Profile, profiles } from "../simulator/index.ts";
import type { Vendor } from "./vendors.ts";

/** One reply that calls `lookup`. A text answer follows the last. */
export interface ScriptedReply {
  /** Its blocks of reasoning, where the model has any to show. Only Claude's can be textless or redacted. */
  reasoning: ("readable" | "textless" | "redacted")[];
  text?: string;
  calls: 1 | 2;
}

export interface ClientScenario {
  id: string;
  model: string;
  profile: Profile;
  steps: ScriptedReply[];
  /** The first of two calls is made to finish last. */
  slowFirst?: boolean;
  withoutIds?: boolean;
  /** The dialects in which it can happen, if not all. */
  dialects?: DialectId[];
  /** Its twin with the protocol's usual streams, where the vendor's depart from them. */
  streamControl?: ClientScenario;
}

export const prompt = "Use the lookup tool to fetch the values that you need, then report them.";

const parallel: ScriptedReply = {
  reasoning: ["readable"],
  text: "I will fetch the first two values together.",
  calls: 2,
};
const sequential: ScriptedReply = { reasoning: ["readable"], calls: 1 };

function toolLoop(profile: Profile): ClientScenario {
  return { id: "tool-loop", model: profile.models[0], profile, steps: [parallel, sequential], slowFirst: true };
}

/** Claude thinks unasked from version 5 on, so this reaches clients that never switch thinking on. */
function hiddenThinking(profile: Profile, model: string): ClientScenario {
  const steps: ScriptedReply[] = [
    { reasoning: ["textless"], calls: 1 },
    { reasoning: ["readable", "redacted"], text: "One more value is needed.", calls: 1 },
  ];
  return { id: "hidden-thinking", model, profile, steps };
}

const indexedGoogle: Profile = { ...profiles.google, chat: { ...profiles.google.chat, unindexed: false } };

const google: ClientScenario[] = [
  { ...toolLoop(profiles.google), streamControl: { ...toolLoop(indexedGoogle), id: "usual-stream" } },
  {
    id: "no-ids",
    model: "gemini-2.5-flash",
    profile: indexedGoogle,
    steps: [parallel],
    slowFirst: true,
    withoutIds: true,
    dialects: ["gemini", "openai-chat"],
  },
];

function routed(id: string, model: string): ClientScenario {
  return { ...toolLoop(profiles.openrouter), id, model, slowFirst: false, dialects: ["openai-chat"] };
}

export const scenarios: Record<Vendor, ClientScenario[]> = {
  openai: [toolLoop(profiles.openai)],
  anthropic: [
    toolLoop(profiles.anthropic),
    { ...hiddenThinking(profiles.anthropic, "claude-sonnet-5"), dialects: ["anthropic"] },
  ],
  google,
  "google-openai": google,
  openrouter: [
    toolLoop(profiles.openrouter),
    {
      ...hiddenThinking(profiles.openrouter, "anthropic/claude-sonnet-5"),
      dialects: ["openai-chat", "anthropic"],
    },
    routed("routed-gemini", "google/gemini-3.8-flash"),
    routed("routed-deepseek", "deepseek/deepseek-v4-pro"),
  ],
  deepseek: [toolLoop(profiles.deepseek)],
  "bedrock-converse": [
    toolLoop(profiles["bedrock-converse"]),
    {
      ...hiddenThinking(profiles["bedrock-converse"], "us.anthropic.claude-sonnet-5"),
      dialects: ["bedrock-converse"],
    },
  ],
};
