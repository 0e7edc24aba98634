// The command's environment: canary's address and made-up keys, and no real key or address of a provider's.

import { presets } from "../config/presets.ts";
import { isWord, maskCredentials, redacted } from "../secrets/key-like.ts";
import { prompt } from "./scenarios.ts";
import { vendors } from "./vendors.ts";

type Environment = Record<string, string>;

const madeUpKey = "canary-made-up-key";

/** SDKs refuse to start without a key, so these are set even where none is inherited. */
const usualKeys = [
  ...vendors.map((vendor) => presets[vendor].apiKeyEnv),
  ...["GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"],
];

const presetKeys = Object.values(presets).map(({ apiKeyEnv }) => apiKeyEnv);
const credentialName =
  /(?:^|_)(?:(?:API)?KEYS?|(?:API)?TOKEN|SECRET|PASSWORD|CREDENTIALS?|AUTH(?:ORIZATION)?$|PAT$)(?:_|$)/i;
/** Shorter values under such a name are switches. */
const shortestKey = 6;

const providerPrefixes = [...presetKeys.map((name) => name.split("_")[0]), "GOOGLE", "CLAUDE", "CANARY", "LLM"];
const addressName = new RegExp(
  `(?:^|_)(?:BASE_?URL|API_BASE)$|^(?:${providerPrefixes.join("|")})_(?:\\w+_)?(?:URL|ENDPOINT|HOST)(?:_|$)`,
  "i",
);
/** These lead to a real account: by a file, a header, or another way in than the address that canary sets. */
const accountName =
  /^(?:GOOGLE_APPLICATION_CREDENTIALS|GOOGLE_GENAI_USE_\w+|AWS_(?:(?:DEFAULT_)?PROFILE|SESSION_TOKEN|ROLE_ARN|CONTAINER_\w+|\w+_FILE))$|_CUSTOM_HEADERS$/i;

function isKey([name, value]: [string, string]): boolean {
  if (presetKeys.includes(name)) return true;
  return credentialName.test(name) && !name.startsWith("GIT_CONFIG_") && value.length >= shortestKey;
}

const entriesOf = (env: NodeJS.ProcessEnv) => Object.entries(env as Environment);

/** Masks inherited keys and addresses, and whatever is certainly a key. The client may have read them from a file. */
export function keyMasker(inherited: NodeJS.ProcessEnv): (text: string) => string {
  const keys = entriesOf(inherited)
    .filter(
      (entry) => isKey(entry) || accountName.test(entry[0]) || (addressName.test(entry[0]) && URL.canParse(entry[1])),
    )
    .map(([, value]) => value.trim())
    // A password such as "postgres" also stands in paths and messages.
    .filter((value) => value.length >= 8 && !isWord(value))
    .sort((a, b) => b.length - a.length);
  return (text) => maskCredentials(keys.reduce((rest, key) => rest.replaceAll(key, redacted), text));
}

/** What a client must be told for one scenario. */
export function scenarioVariables(url: string, model: string): Environment {
  return {
    CANARY_URL: url,
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_BASE: `${url}/v1`,
    ANTHROPIC_BASE_URL: url,
    GOOGLE_GEMINI_BASE_URL: url,
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
    CANARY_MODEL: model,
    CANARY_PROMPT: prompt,
  };
}

export function commandEnvironment(inherited: NodeJS.ProcessEnv, url: string, model: string): Environment {
  const keys = entriesOf(inherited).filter(isKey);
  const masked = keyMasker(Object.fromEntries(keys.filter(([name]) => !accountName.test(name))));
  const kept = entriesOf(inherited)
    .filter(([name]) => !addressName.test(name) && !accountName.test(name))
    // A key may also sit inside another value, such as an agent's whole config.
    .map(([name, value]) => [name, isKey([name, value]) ? madeUpKey : masked(value).replaceAll(redacted, madeUpKey)]);
  const direct = [inherited.NO_PROXY ?? inherited.no_proxy ?? [], "127.0.0.1"].flat().join();
  return {
    AWS_REGION: "us-east-1",
    ...Object.fromEntries([...kept, ...usualKeys.map((name) => [name, madeUpKey])]),
    NO_PROXY: direct,
    no_proxy: direct,
    ...scenarioVariables(url, model),
  };
}
