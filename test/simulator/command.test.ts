import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { canary, startCanary } from "../support/cli.ts";
import { chat, prompt, simulator, user } from "./support.ts";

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

test.each([
  [["--fault", "pair-by-postion"], 'Did you mean "pair-by-position"?'],
  [["--fault", "rate-limit:40"], "from 0 to 1"],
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
