// The commands that work offline on a user's file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { canary, folder, measure, root, times, typical } from "./measure.js";
import { printCommand, sizeOf } from "./table.js";

async function timeOn(command, kind, name, content) {
  const cwd = folder({ [name]: content });
  const run = await typical(() => measure([canary, command, name], cwd));
  printCommand(`\`${command}\``, `${kind}, ${sizeOf(content)}`, run);
}

const step = (at) => [
  {
    role: "assistant",
    content: null,
    tool_calls: [{ id: `call_${at}`, type: "function", function: { name: "read", arguments: "{}" } }],
  },
  { role: "tool", tool_call_id: `call_${at}`, content: "a line of a file\n".repeat(100) },
];

const body = (steps) =>
  JSON.stringify({ model: "m", messages: [{ role: "user", content: "Go." }, ...times(steps, step).flat()] });

export async function lint() {
  const url = "https://llm.example.com/v1/chat/completions";
  const text = body(50);
  const pastes = [
    ["A body", body(1)],
    ["A body", body(10_000)],
    ["A HAR file", JSON.stringify({ log: { entries: times(466, () => ({ request: { url, postData: { text } } })) } })],
    ["A log of JSON", `DEBUG POST ${url} ${text}\n`.repeat(500)],
    ["A log of Python values", `DEBUG POST ${url} ${text.replaceAll('"', "'")}\n`.repeat(500)],
  ];
  for (const [kind, paste] of pastes) await timeOn("lint", kind, "paste", paste);
}

export async function template() {
  const small = readFileSync(join(root, "test/model/server/hermes.jinja"), "utf8");
  const large = small + "{% if messages | length > 99 %}{{ messages[0].content }}{% endif %}".repeat(10_000);
  for (const source of [small, large]) await timeOn("template", "A Jinja file", "chat.jinja", source);
}
