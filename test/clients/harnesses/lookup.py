import asyncio
import os
import sys
from urllib.parse import urlencode
from urllib.request import urlopen

url, model, prompt = (os.environ[f"CANARY_{name}"] for name in ("URL", "MODEL", "PROMPT"))
adapter = sys.argv[1]
streams = "--stream" in sys.argv


async def lookup(key: str) -> str:
    """Returns the value of a key."""
    return await asyncio.to_thread(lambda: urlopen(f"{url}/lookup?{urlencode({'key': key})}").read().decode())
