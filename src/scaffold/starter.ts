import { dialectIds } from "../dialects/index.ts";

export const schemaFile = "providers.schema.json";

export const starterConfig = `# yaml-language-server: $schema=${schemaFile}

# A preset's name supplies the dialect, the URL and the key variable; \`canary list\` shows them all.
# A provider whose key is not set is skipped.
providers:
  together: # TOGETHER_API_KEY
    models: [google/gemma-4-31B-it]
    # A known outcome is still reported, but does not fail the run.
    # expect: { tool-order: swapped }

  google: # GEMINI_API_KEY
    models: [gemini-3.8-flash]

  # my-gateway:
  #   dialect: openai-chat # one of ${dialectIds.join(", ")}
  #   baseUrl: https://llm.example.com/v1
  #   apiKeyEnv: GATEWAY_KEY
  #   models: [my-model]
`;
