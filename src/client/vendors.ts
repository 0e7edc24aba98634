/** The presets that canary can play. They have a file of their own because `canary --help` lists them. */
export const vendors = [
  "openai",
  "anthropic",
  "google",
  "google-openai",
  "openrouter",
  "deepseek",
  "bedrock-converse",
] as const;

export type Vendor = (typeof vendors)[number];
