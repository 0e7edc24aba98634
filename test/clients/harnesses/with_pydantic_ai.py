from lookup import adapter, lookup, model, prompt, streams
from pydantic_ai import Agent


async def ignore(_, events):
    async for _ in events:
        pass


agent = Agent(f"{adapter}:{model}", tools=[lookup], model_settings={"anthropic_thinking": {"type": "adaptive"}})
print(agent.run_sync(prompt, event_stream_handler=ignore if streams else None).output)
