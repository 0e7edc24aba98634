import asyncio

from llama_index.core.agent.workflow import FunctionAgent
from lookup import adapter, lookup, model, prompt, streams


def llm():
    if adapter == "anthropic":
        from llama_index.llms.anthropic import Anthropic

        return Anthropic(model=model, max_tokens=2000, thinking_dict={"type": "adaptive"})
    if adapter == "google-genai":
        from llama_index.llms.google_genai import GoogleGenAI

        return GoogleGenAI(model=model)
    from llama_index.llms.openai import OpenAI, OpenAIResponses

    return (OpenAIResponses if adapter == "openai-responses" else OpenAI)(model=model)


async def main():
    print(await FunctionAgent(tools=[lookup], llm=llm(), streaming=streams).run(prompt))


asyncio.run(main())
