import { anthropic } from "./anthropic/index.ts";
import { bedrockConverse } from "./bedrock-converse/index.ts";
import { type Dialect, suggestions } from "./dialect.ts";
import { gemini } from "./gemini/index.ts";
import { geminiInteractions } from "./gemini-interactions/index.ts";
import { openaiChat } from "./openai-chat/index.ts";
import { openaiResponses } from "./openai-responses/index.ts";

const all = [openaiChat, openaiResponses, gemini, anthropic, bedrockConverse, geminiInteractions];

export type DialectId = (typeof all)[number]["id"];
export const dialectIds = all.map(({ id }) => id);
export const dialects = Object.fromEntries(all.map((each) => [each.id, each])) as Record<DialectId, Dialect<DialectId>>;

/** The dialect whose endpoint a URL, without its query, ends in. */
export const dialectAt = (url: string): Dialect<DialectId> | undefined =>
  all.find(({ pathPattern }) => pathPattern.test(url));

/** The dialect to try when an endpoint will not serve `model` in the `refused` one. */
export function suggestDialect(refused: string, model: string, said: string): DialectId | undefined {
  const others = all.filter(({ id }) => id !== refused);
  return suggestions.flatMap((reason) => others.filter((each) => each.suggestion(model, said) === reason))[0]?.id;
}
