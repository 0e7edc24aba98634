// A stand-in for the guide's gateway. The careless one gives results the ids of the calls in their places.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

createServer(async (incoming, response) => {
  const body = JSON.parse((await text(incoming)) || "{}");
  let calls = [];
  for (const message of process.argv[2] === "careless" ? (body.messages ?? []) : []) {
    if (message.role === "tool") message.tool_call_id = calls.shift()?.id;
    else calls = [...(message.tool_calls ?? [])];
  }
  const reply = await fetch(`http://127.0.0.1:8787${incoming.url}`, {
    method: "POST",
    body: JSON.stringify(body),
  }).catch(() => {});
  response.writeHead(reply?.status ?? 503).end(await reply?.text());
}).listen(4000, "127.0.0.1");
