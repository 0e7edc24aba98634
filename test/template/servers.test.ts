import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { canary } from "../support/cli.ts";

/** A stand-in whose routes return `[status, body, headers]`, or nothing to leave the request hanging. */
async function serve(routes) {
  const server = createServer(async (request, response) => {
    const route = routes[request.url] ?? (() => [404, "not found"]);
    const [status, body, headers] = route(JSON.parse((await text(request)) || "{}"), request.headers) ?? [];
    if (status) response.writeHead(status, headers).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const withoutIds = (messages) => JSON.stringify(messages, (key, value) => (key.endsWith("id") ? undefined : value));
const llama = (route) => serve({ "/apply-template": route });
const ollama = (names) =>
  serve({
    "/api/tags": () => [200, { models: names.map((name) => ({ name })) }],
    "/api/chat": ({ model, messages, _debug_render_only }) => {
      const rendered_template = model === "ids" ? JSON.stringify(messages) : withoutIds(messages);
      return [200, _debug_render_only ? { _debug_info: { rendered_template } } : {}];
    },
  });

async function check(url, options = [], env = {}) {
  const { stdout, stderr, code } = await canary(["template", url, "--json", ...options], { env });
  return { ...JSON.parse(stdout || "{}"), stderr, code };
}

test("llama.cpp is judged by its own prompts, at its root or its /v1", async () => {
  const url = await llama(({ messages }) => [200, { prompt: withoutIds(messages) }]);
  const finding = await check(`${url}/v1/`);
  expect(finding).toMatchObject({ source: url, server: "llama.cpp", verdict: "positional", code: 1 });
  expect(finding.note).toBeUndefined();
});

test.each([
  ["Error: Jinja Exception: One call at a time!", "refuses-parallel", 1],
  ["Out of memory", "cannot-render", 2],
])("%j on two calls is %s", async (message, verdict, code) => {
  const url = await llama(({ messages }) =>
    messages.length > 3 ? [500, { error: { message } }] : [200, { prompt: withoutIds(messages) }],
  );
  expect(await check(url)).toMatchObject({ verdict, code });
});

test("Ollama's only model needs no naming; one of several does", async () => {
  expect(await check(await ollama(["plain"]))).toMatchObject({ model: "plain", verdict: "positional" });
  const url = await ollama(["plain", "ids"]);
  expect(await check(url)).toMatchObject({ code: 2, stderr: expect.stringMatching(/--model.*plain, ids/) });
  expect(await check(url, ["--model", "ids"])).toMatchObject({ server: "ollama", verdict: "keeps-pairing", code: 0 });
});

test("a key is sent only when named, and is never printed", async () => {
  const url = await llama((_, { authorization }) => (authorization ? [400, { error: `bad ${authorization}` }] : [401]));
  const env = { KEY: "sk-secret" };
  expect((await check(url, [], env)).stderr).toContain("--api-key-env");
  expect((await check(url, ["--api-key-env", "KEY"], env)).summary).toBe("The server answered 400: bad Bearer [key]");
});

test.each([
  ["is something else", () => [404], /does not answer like llama.cpp or Ollama/],
  ["answers anything with a page", () => [200, "<html>"], /does not answer like llama.cpp or Ollama/],
  ["redirects", () => [307, "", { location: "/elsewhere" }], /redirects/],
  ["sends too much", () => [200, "x".repeat(17 * 2 ** 20)], /over the 16 MB cap/],
  ["never answers", () => undefined, /no answer in 2 s/],
])("a server that %s exits 2", async (_, route, reason) => {
  expect(await check(await llama(route), ["--timeout", "2"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(reason),
  });
});
