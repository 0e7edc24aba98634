// The floor: a bare node:http client that sends a tool request COUNT times, 32 at once, and parses each reply.
import { Agent, request } from "node:http";

const [baseUrl, count] = process.argv.slice(2);
const agent = new Agent({ keepAlive: true });
const parameters = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const payload = {
  model: "open-model",
  messages: [{ role: "user", content: "Get the codes for Paris and Tokyo. Answer as Paris=<code>, Tokyo=<code>" }],
  tools: [{ type: "function", function: { name: "get_code", description: "Returns a city's code.", parameters } }],
};

function send() {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
    const outgoing = request(`${baseUrl}/chat/completions`, options, (reply) => {
      const chunks = [];
      reply.on("data", (chunk) => chunks.push(chunk)).on("end", () => resolve(JSON.parse(Buffer.concat(chunks))));
    });
    outgoing.on("error", reject).end(JSON.stringify(payload));
  });
}

let left = Number(count);
await Promise.all(
  Array.from({ length: 32 }, async () => {
    while (left-- > 0) await send();
  }),
);
