import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { canary, finished, scratch, startCanary } from "../support/cli.ts";
import { dummy, gemini, signature } from "./bodies.ts";

const { body, prompt, model, user, call, result } = gemini;
const request = (value, name) =>
  JSON.stringify(body(prompt, model(call("a", value, name)), user(result("a", name))), null, 2);
const error = '{"error":{"message":"Function call `get` in the `2.` content block is missing a `thought_signature`."}}';

function file(content) {
  const path = join(scratch(), "file.json");
  writeFileSync(path, content);
  return path;
}

test("exits 0 when clean or warned, and 1 on a problem", async () => {
  const saved = `\ufeff${request(signature).replaceAll("\n", "\r\n")}`;
  expect(await canary(["lint", file(saved)])).toMatchObject({ code: 0, stdout: expect.stringMatching(/^No problems/) });
  expect(await canary(["lint"], { input: request(dummy) })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 warning"),
  });
  expect((await canary(["lint", "--model", "gemini-2.5-pro"], { input: request() })).code).toBe(0);
  const { code, stdout } = await canary(["lint", "-", "--json"], { input: request() });
  expect([code, JSON.parse(stdout).problems[0].path]).toEqual([1, "contents[1].parts[0]"]);
});

test("--fix prints the request alone, and its exit code is that request's", async () => {
  const path = file(request());
  expect(await canary(["lint", path, "--fix"])).toMatchObject({
    code: 1,
    stdout: request(),
    stderr: expect.stringContaining("--dummy-signature"),
  });
  const { code, stdout, stderr } = await canary(["lint", path, "--fix", "--dummy-signature", "--json"]);
  expect([code, stdout, JSON.parse(stderr).repaired.length]).toEqual([0, request(dummy), 1]);
  expect(readFileSync(path, "utf8")).toBe(request());
});

test("--error works with a request, without one, and beside a pipe that stays open", async () => {
  const args = ["lint", "--json", "--error", file(error)];
  const runs = await Promise.all([
    canary([...args, file(request())]),
    canary(args, { input: request() }),
    canary(args),
    finished(startCanary(args)),
    canary(["lint", "--json", "--error", "-"], { input: error }),
  ]);
  expect(runs.map(({ code, stdout }) => `${code} ${JSON.parse(stdout).error.place.path}`)).toEqual([
    ...Array(2).fill("1 contents[1].parts[0]"),
    ...Array(3).fill("1 contents[1]"),
  ]);
});

test.each([[[]], [["--json"]]])("the request's text stays text with %j", async (args) => {
  const { stdout } = await canary(["lint", ...args], {
    input: request(undefined, "\x1b[2J\x9b\u202e\n::error::##[x]"),
  });
  expect(stdout).toContain("[2J");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]|##\[/u);
});

test("unusable input exits 2 with its cause", async () => {
  const huge = file("");
  truncateSync(huge, 129 * 2 ** 20);
  const cases = [
    [[file(Buffer.from(request(), "utf16le"))], "UTF-16"],
    [[file(Buffer.from('{\n"input":"\xe9"}', "latin1"))], "not UTF-8 (line 2)"],
    [[join(scratch(), "absent.json")], "Cannot read"],
    [[huge], "limit of 128 MB"],
    [["--dummy-signature"], "need --fix"],
  ];
  for (const [args, cause] of cases)
    expect(await canary(["lint", ...args])).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
});

test("each of several requests is linted, and one can be repaired", async () => {
  const input = `sent ${request(signature)}\nsent ${request()}\nsent ${request(signature)}`;
  const [text, json, refused, repaired] = await Promise.all([
    canary(["lint"], { input }),
    canary(["lint", "--json", "--error", file(error)], { input }),
    canary(["lint", "--fix"], { input }),
    canary(["lint", "--fix", "--dummy-signature", "--request", "2"], { input }),
  ]);
  expect(text).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Request 2 of 3 .*Problems in 1 of 3 requests/s),
  });
  expect(JSON.parse(json.stdout)).toMatchObject({
    problems: [{ request: 2, rule: "signature-missing" }],
    requests: [{ where: "line 1" }, { error: { kind: "signature-missing" } }, { request: 3 }],
  });
  expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("--request") });
  expect(repaired).toMatchObject({ code: 0, stdout: `${request(dummy)}\n` });
});

test("the error is explained even if the request cannot be read", async () => {
  expect(await canary(["lint", "--error", file(error), file(request().slice(0, 90))])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("error signature-missing"),
    stderr: expect.stringContaining("cut short"),
  });
});

test("no key of the text is printed, from a file as PowerShell saves it", async () => {
  const key = "sk-proj-Zx81Qw7Lm3Np5Rt9Vb2Y";
  const text = `curl "https://h.example/v1beta/models/gemini-3-pro:generateContent?key=${key}" -H "Authorization: Bearer ${key}" -d '${request(undefined, key)}'
HTTP/1.1 401\n{"error":{"message":"Incorrect API key provided: ${key}"}}`;
  const path = file(Buffer.from(`\ufeff${text}`, "utf16le"));
  for (const { code, stdout, stderr } of await Promise.all([
    canary(["lint", path]),
    canary(["lint", path, "--json"]),
  ])) {
    expect([code, stdout]).toEqual([1, expect.stringContaining("Incorrect API key")]);
    expect(stdout + stderr).not.toContain("Zx81");
  }
});
