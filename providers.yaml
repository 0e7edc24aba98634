# The providers of the published cases. One whose key is not set is skipped.
# `canary init` writes a starter file of your own, and `canary list` shows every preset.

providers:
  # Seven hosts of Gemma 4 31B that paired tool results by position on 2026-07-26.
  lightning:
    models: [lightning-ai/gemma-4-31B-it]
    requestsPerMinute: 15
  sambanova:
    models: [gemma-4-31B-it]
  cerebras: # Withdrew the model on 2026-09-03, so expect model-unavailable.
    models: [gemma-4-31b]
  together: # Announced the model's retirement from serverless for 2026-09-15.
    models: [google/gemma-4-31B-it]
    body: { chat_template_kwargs: { enable_thinking: false } }
  deepinfra:
    models: [google/gemma-4-31B-it]
  novita:
    models: [google/gemma-4-31b-it]
  parasail:
    models: [parasail-gemma-4-31b-it]

  # Google, in its native protocol and on its OpenAI-compatible endpoint.
  google:
    models: [gemma-4-31b-it, gemini-3.8-flash]
  google-openai:
    models: [gemma-4-31b-it, gemini-3.8-flash]

  # Amazon Bedrock. Gemma is not served through Converse.
  bedrock:
    models: [google.gemma-4-31b]
  bedrock-converse:
    models: [us.amazon.nova-2-lite-v1:0]

  # A gateway that says it keeps Gemini's signatures for its clients.
  apiyi:
    models: [gemini-3.8-flash]
