import type { PresetName } from "../../../config/presets.ts";
import { hasTrait, isClaude, isGemini, type Trait } from "../../../conversation/models.ts";
import type { PairedHistory } from "../history.ts";
import type { Level } from "./catalog.ts";
import { type DemandId, demands } from "./demands.ts";
import type { Violation } from "./violation.ts";

/** A demand is a `warning` where only some of the vendor's models or deployments enforce it. */
type Demands = Partial<Record<DemandId, Level>>;

interface VendorRules {
  name: string;
  /** The trait of the models that it makes. */
  makes?: Trait;
  demands(history: PairedHistory): Demands;
}

const openai = (): Demands => ({ "short-ids": "problem", "item-ids": "warning" });

/** What a vendor asks of a history beyond its protocol. */
const vendors: Partial<Record<PresetName, VendorRules>> = {
  openai: { name: "OpenAI", makes: "openai", demands: openai },
  azure: { name: "Azure OpenAI", demands: openai },
  deepseek: {
    name: "DeepSeek",
    makes: "deepseek",
    demands: ({ model, thinking, offersTools }) => ({
      "unique-ids": "problem",
      "adjacent-calls": "problem",
      ...((thinking === "enabled" || model === undefined || hasTrait("needs-all-reasoning", model)) && {
        "reasoning-with-calls": offersTools ? "problem" : "warning",
        "reasoning-with-answers": "warning",
      }),
    }),
  },
  moonshot: {
    name: "Moonshot",
    makes: "kimi",
    demands: ({ thinking }) => ({ "reasoning-with-calls": thinking === "enabled" ? "problem" : "warning" }),
  },
  mistral: {
    name: "Mistral",
    makes: "mistral",
    demands: ({ traits }) =>
      traits.owner === "OpenAI"
        ? {
            "nine-character-ids": "problem",
            "early-system": "problem",
            "user-last": "problem",
            "reply-after-results": "warning",
          }
        : {},
  },
  cerebras: { name: "Cerebras", demands: () => ({ "no-reasoning-content": "problem" }) },
};

/** Gateways that take an unsigned Gemini step, and supply a kept signature or the placeholder. */
export const signingGateways: (PresetName | undefined)[] = ["apiyi", "litellm", "vercel"];

/** Who makes the demand, and how sure it is that they enforce it on this request. */
export type DemandsMade = Map<DemandId, { who: string; severity: Level }>;

export function demandsOn(history: PairedHistory, known: PresetName | undefined): DemandsMade {
  const made: DemandsMade = new Map();
  const add = (who: string, asked: Demands, atMost?: Level) => {
    for (const [id, severity] of Object.entries(asked)) made.set(id as DemandId, { who, severity: atMost ?? severity });
  };
  const { model = "", signer, traits } = history;

  const [makerId, maker] = Object.entries(vendors).find(([, { makes }]) => makes && hasTrait(makes, model)) ?? [];
  // Another host has its own name for a model, such as mistralai/Mistral-Small, and may lift the maker's rules.
  const isMakersName = /^[a-z\d.-]+$/.test(model.replace(`${makerId}/`, ""));
  if (maker && traits.owner !== "Amazon")
    add(maker.name, maker.demands(history), !known && isMakersName ? undefined : "warning");
  const vendor = known && vendors[known];
  if (vendor) add(vendor.name, vendor.demands(history));

  const isGoogles = traits.owner === "Google" || isGemini(model);
  if (isGoogles || traits.owner === "Anthropic" || signer === "claude" || isClaude(model)) {
    const who = isGoogles ? "Gemini" : "Claude";
    if (hasTrait("no-prefill", model)) add(who, { "user-last": "problem" });
    else add(`The newest ${who}`, { "user-last": "warning" });
  }
  if (traits.owner === "Amazon" && signer !== "claude") {
    add("Bedrock, for some models,", { "user-first": "warning", alternation: "warning" });
    if (hasTrait("no-text-beside-results", model)) add("Bedrock, for this model,", { "results-alone": "warning" });
  }
  return made;
}

export function* checkDemands(history: PairedHistory, made: DemandsMade): Generator<Violation> {
  for (const [id, { who, severity }] of made)
    for (const violation of demands[id](history, who)) yield { ...violation, severity, vendor: who };
}
