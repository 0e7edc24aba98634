import { expect, test } from "vitest";
import { chainPrompt, chat, messageOf, prompt, start, storePrompt, user } from "./support.ts";

function tool(name, description, ...parameters) {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: "string" }]));
  const schema = { type: "object", properties, required: parameters };
  return { type: "function", function: { name, description, parameters: schema } };
}

const bash = tool("bash", "Runs a command.", "command");
const getCode = tool("get_code", "Returns the access code of one city.", "city");
const called = (reply) => messageOf(reply).tool_calls?.map((call) => call.function.name) ?? [];
const prompts = (name) => [
  "Please reboot the machine",
  `Call the ${name} tool with the command Reboot`,
  `Call the ${name} tool once with exactly these arguments: {"command":"reboot"}`,
  "Answer in this form: reboot=<code>",
  storePrompt('{"path":"/etc/hosts"}'),
  chainPrompt,
];

test.each([
  bash,
  tool("store", "Writes a file.", "path", "content"),
  tool("store", undefined, "path"),
  tool("follow", "Follows an account.", "key"),
  tool("follow", undefined, "url"),
  tool("unfollow", undefined, "key"),
  tool("get_token", "Issues a cloud access token."),
  tool("get_code", "Checks out a repository.", "city", "repository"),
  tool("mcp__db__get_item", "Reads a row.", "table"),
])("no prompt makes it call an agent's $function.name ($function.description)", async (offered) => {
  const { url } = await start();
  for (const text of prompts(offered.function.name)) {
    const alone = await chat(url, [user(text)], { tools: [offered] });
    expect(called(alone)).toEqual([]);
    expect(messageOf(alone).content).toContain("--allow-tool");
    const forced = await chat(url, [user(text)], { tools: [offered], tool_choice: "required" });
    expect(forced).toMatchObject({ status: 400, text: expect.stringContaining("--allow-tool") });
    const own = tool("lab_get_code", undefined, "city");
    const beside = await chat(url, [user(text)], { tools: [offered, own], tool_choice: "required" });
    expect(called(beside)).toEqual(["lab_get_code"]);
  }
});

test.each([
  tool("default_api.get_code", "Gives a code.", "city"),
  tool("mcp__gateway__get-code", undefined, "city"),
  tool("proxyGetCode", undefined, "city"),
  tool("get_code", getCode.function.description),
])("knows canary's own tool as $function.name after a gateway has changed it", async (offered) => {
  const reply = await chat((await start()).url, [user(prompt)], { tools: [bash, offered] });
  expect(new Set(called(reply))).toEqual(new Set([offered.function.name]));
});

test("calls another tool when a named choice or the caller selects it, and then no further one", async () => {
  const tools = [tool("remove", "Removes a file.", "path"), bash];
  const tool_choice = { type: "function", function: { name: "bash" } };
  expect(called(await chat((await start()).url, [user("Go on")], { tools, tool_choice }))).toEqual(["bash"]);
  const { url } = await start({ allowedTools: ["bash"] });
  expect(called(await chat(url, [user("Go on")], { tools }))).toEqual(["bash"]);
  expect(called(await chat(url, [user("Call the remove tool.")], { tools }))).toEqual([]);
});
