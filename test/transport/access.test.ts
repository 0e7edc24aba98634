import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { configOf } from "../../src/config/config.ts";
import { accessTo } from "../../src/transport/access.ts";
import { proxyFor } from "../../src/transport/proxy.ts";
import { probe, simulate } from "../support/probing.ts";
import { reply, serve } from "../support/servers.ts";

const access = (name, entry, env) =>
  accessTo(configOf({ [name]: { models: "m", ...entry } }, [], "test").providers[0], env);

describe("keys", () => {
  const env = { TOGETHER_API_KEY: "preset-key", OTHER: "other-key\n" };
  const authorization = async (entry) => (await access("together", entry, env).headers()).authorization;

  test("a preset's key goes to the preset's host", async () => {
    expect(await authorization({})).toBe("Bearer preset-key");
    expect(await authorization({ baseUrl: "https://api.together.ai/v2" })).toBe("Bearer preset-key");
  });

  test.each([
    "https://example.com/v1",
    "http://api.together.ai/v1",
    "https://api.together.ai.example.com",
    "https://api.together.ai:8443",
  ])("and not to %s", async (baseUrl) => {
    expect(await authorization({ baseUrl })).toBeUndefined();
    expect(await authorization({ baseUrl, apiKeyEnv: "OTHER" })).toBe("Bearer other-key");
  });

  test("an empty variable is a missing one, except for a local server", async () => {
    expect(access("together", {}, { TOGETHER_API_KEY: "" })).toEqual({ missing: "TOGETHER_API_KEY" });
    expect(await access("ollama", {}, {}).headers()).not.toHaveProperty("authorization");
  });

  test("a key that no header can hold is refused without being shown", () => {
    expect(() => access("together", {}, { TOGETHER_API_KEY: "two\nlines" })).toThrow(
      /^together: TOGETHER_API_KEY holds a line break/,
    );
  });
});

test.each([
  [
    "azure",
    {},
    { AZURE_OPENAI_ENDPOINT: "https://r.openai.azure.com/", AZURE_OPENAI_API_KEY: "k" },
    "https://r.openai.azure.com/openai/v1/x",
    { "api-key": "k" },
  ],
  [
    "azure",
    { baseUrl: "https://r.example/openai/deployments/d/chat/completions?api-version=1", apiKeyEnv: "K" },
    { K: "k" },
    "https://r.example/openai/deployments/d/x?api-version=1",
    { "api-key": "k" },
  ],
  [
    "vertex",
    {},
    { GOOGLE_CLOUD_PROJECT: "p", VERTEX_ACCESS_TOKEN: "k" },
    "https://aiplatform.googleapis.com/v1beta1/projects/p/locations/global/publishers/google/x",
    { authorization: "Bearer k" },
  ],
  [
    "google",
    {},
    { GEMINI_API_KEY: "k" },
    "https://generativelanguage.googleapis.com/v1beta/x",
    { "x-goog-api-key": "k" },
  ],
  [
    "anthropic",
    {},
    { ANTHROPIC_API_KEY: "k" },
    "https://api.anthropic.com/v1/x",
    { "x-api-key": "k", "anthropic-version": "2023-06-01" },
  ],
  [
    "bedrock",
    {},
    { AWS_BEARER_TOKEN_BEDROCK: "k", AWS_DEFAULT_REGION: "eu-west-1" },
    "https://bedrock-mantle.eu-west-1.api.aws/openai/v1/x",
    { authorization: "Bearer k" },
  ],
])("%s is addressed as its vendor says", async (name, entry, env, url, headers) => {
  expect(access(name, entry, env).url("/x")).toBe(url);
  expect(await access(name, entry, env).headers()).toMatchObject(headers);
});

test("SigV4 gives the known signature", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-01-01T00:00:00Z") });
  onTestFinished(() => vi.useRealTimers());
  const aws = access(
    "bedrock-converse",
    {},
    { AWS_ACCESS_KEY_ID: "AKIDEXAMPLE", AWS_SECRET_ACCESS_KEY: "example-secret" },
  );
  const { authorization } = await aws.headers(
    aws.url("/model/us.amazon.nova-2-lite-v1%3A0/converse"),
    '{"messages":[]}',
  );
  expect(authorization).toContain("Signature=31064f2dcb8c02406dbde959d7e9dac34b59e46ff428fbdb948869eae5b34808");
});

test("a curl line reads its secrets from variables and runs nothing else", async () => {
  const headers = { "x-team-token": "typed-secret", "x-title": "$(echo ran) `echo ran` ' \" ! ${LABEL}" };
  const env = { K: "the-key", LABEL: "a", CANARY_SECRET_LAB_X_TEAM_TOKEN: "typed-secret" };
  const curl = access("lab", { baseUrl: "http://127.0.0.1:1/v1", apiKeyEnv: "K", headers }, env).curl("/x'y");
  expect(curl).not.toMatch(/the-key|typed-secret/);
  const { stdout } = await promisify(execFile)("/bin/sh", ["-c", `curl() { printf '%s\\n' "$@"; }; ${curl}`], { env });
  expect(stdout.split("\n")).toEqual(
    expect.arrayContaining([
      "http://127.0.0.1:1/v1/x'y",
      "authorization: Bearer the-key",
      "x-team-token: typed-secret",
      "x-title: $(echo ran) `echo ran` ' \" ! a",
    ]),
  );
});

describe("proxies", () => {
  async function proxy() {
    const { origin, server } = await serve((_, response) => reply(response, 502, ""));
    const tunnels = [];
    server.on("connect", ({ url }, socket) => {
      tunnels.push(url);
      socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    });
    return { origin, tunnels };
  }

  test("HTTPS_PROXY is asked for a tunnel", async () => {
    const { origin, tunnels } = await proxy();
    const { results } = await probe({ baseUrl: "https://llm.invalid/v1" }, { env: { HTTPS_PROXY: origin } });
    expect([tunnels, results[0].outcome]).toEqual([["llm.invalid:443"], "unreachable"]);
  });

  test("loopback is never proxied", async () => {
    const { origin, tunnels } = await proxy();
    const env = { HTTP_PROXY: origin, HTTPS_PROXY: origin };
    const { results } = await probe({ baseUrl: await simulate() }, { env, probe: ["tool-order"] });
    expect([tunnels, results[0].status]).toEqual([[], "pass"]);
  });

  test("a tunnel carries a whole run, over connections that are kept", async () => {
    const { port } = new URL(await simulate());
    const { origin, server } = await serve(() => {});
    const tunnels = [];
    server.on("connect", ({ url, headers }, socket) => {
      tunnels.push(`${url} ${headers["proxy-authorization"]}`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(socket, connect(Number(port), "127.0.0.1"), socket, () => {});
      onTestFinished(() => void socket.destroy());
    });
    const env = { http_proxy: origin.replace("http://", "ada:pass@") };
    const { results } = await probe(
      { baseUrl: "http://llm.invalid/v1", concurrency: 2 },
      { env, probe: ["tool-order"] },
    );
    expect(results[0].status).toBe("pass");
    expect(new Set(tunnels)).toEqual(new Set([`llm.invalid:80 Basic ${btoa("ada:pass")}`]));
    expect(tunnels.length).toBeLessThanOrEqual(3);
  });

  test("a SOCKS proxy is given the host's name", async () => {
    const { port } = new URL(await simulate());
    const hosts = new Set();
    const server = createServer(async (socket) => {
      await once(socket, "data");
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, "data");
      hosts.add(String(request.subarray(5, -2)));
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      pipeline(socket, connect(Number(port), "127.0.0.1"), socket, () => {});
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const env = { HTTP_PROXY: `socks5://127.0.0.1:${server.address().port}` };
    const { results } = await probe({ baseUrl: "http://llm.invalid/v1" }, { env, probe: ["tool-order"] });
    expect([[...hosts], results[0].status]).toEqual([["llm.invalid"], "pass"]);
  });

  test.each([
    ["*", true],
    ["api.llm.invalid", true],
    ["other.invalid, LLM.invalid", true],
    [".llm.invalid", true],
    ["*.llm.invalid:443", true],
    ["llm.invalid:8443", false],
    ["lm.invalid", false],
    [" , ", false],
  ])("NO_PROXY=%s goes round it: %s", (NO_PROXY, isDirect) => {
    const url = "https://api.llm.invalid/v1";
    expect(proxyFor(url, { HTTP_PROXY: "127.0.0.1:1", NO_PROXY }) === undefined).toBe(isDirect);
  });
});
