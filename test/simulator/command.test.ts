import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { canary, startCanary } from "../support/cli.ts";
import { chat, chatTool, messageOf, post, prompt, simulator, user } from "./support.ts";

test.each(["SIGINT", "SIGTERM"])("serves with its faults until %s", async (signal) => {
  const child = startCanary([
    "simulate",
    "--port",
    "0",
    "--fault",
    "single-call,reused-call-ids",
    "--fault",
    "wrong-finish-reason",
  ]);
  onTestFinished(() => child.kill("SIGKILL"));
  const [url] = /http:\/\/127\.0\.0\.1:\d+$/.exec(String((await once(child.stdout, "data"))[0]).split("\n")[0]);
  expect((await chat(url, [user(prompt)])).json.choices[0]).toMatchObject({
    finish_reason: "stop",
    message: { tool_calls: [{ id: "call_0" }] },
  });
  expect((await (await fetch(`${url}/v1/models`)).json()).data.length).toBeGreaterThan(0);
  child.kill(signal);
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("plays a vendor on a given host, calls an allowed tool, and logs no header or query value", async () => {
  const folder = mkdtempSync(join(tmpdir(), "canary-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, "log.jsonl");
  const options = ["--host", "localhost", "--port", "0", "--profile", "deepseek", "--allow-tool", "f", "--log", log];
  const child = startCanary(["simulate", ...options]);
  onTestFinished(() => child.kill("SIGKILL"));
  const [url] = /http:\/\/localhost:\d+/.exec(String((await once(child.stdout, "data"))[0]));
  const body = { model: "m", messages: [user("Call the f tool.")], tools: [chatTool("f", {})] };
  const reply = await post(`${url}/chat/completions?key=hidden-1`, body, { authorization: "Bearer hidden-2" });
  expect(messageOf(reply)).toMatchObject({ content: "", tool_calls: [{ function: { name: "f" } }] });
  const text = readFileSync(log, "utf8");
  expect(JSON.parse(text)).toMatchObject({
    path: "/chat/completions",
    request: body,
    status: 200,
    response: reply.json,
  });
  expect(text).not.toContain("hidden");
});

test.each([
  [["--fault", "pair-by-postion"], 'Did you mean "pair-by-position"?'],
  [["--fault", "rate-limit:40"], "from 0 to 1"],
  [["--profile", "deepsek"], 'Did you mean "deepseek"?'],
  [["--port", "0", "--log", "no/such/folder/log.jsonl"], "Cannot write the log"],
  [["--port", "http"], "--port takes a whole number"],
])("refuses %j", async (args, message) => {
  expect(await canary(["simulate", ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test("says when the port is busy", async () => {
  const { port } = new URL(await simulator());
  const { code, stderr } = await canary(["simulate", "--port", port]);
  expect(code).toBe(2);
  expect(stderr).toContain(`Port ${port} is already in use`);
});
