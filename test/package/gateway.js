// A stand-in for the guide's gateway. The careless one gives results the ids of the calls in their places.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [mode, port, upstreamPort] = process.argv.slice(2);

createServer(async (incoming, response) => {
  const body = JSON.parse((await text(incoming)) || "{}");
  let calls = [];
  for (const message of mode === "careless" ? (body.messages ?? []) : []) {
    if (message.role === "tool") message.tool_call_id = calls.shift()?.id;
    else calls = [...(message.tool_calls ?? [])];
  }
  const reply = await fetch(`http://127.0.0.1:${upstreamPort}${incoming.url}`, {
    method: "POST",
    body: JSON.stringify(body),
  }).catch(() => {});
  response.writeHead(reply?.status ?? 404).end(await reply?.text());
}).listen(Number(port), "127.0.0.1");
