import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { canary, root } from "../support/cli.ts";

const folder = join(process.env.CANARY_RECORDINGS ?? join(root, "../shared/recorded"), "../lint-inputs");

const unanswered = ["result-missing", "messages[1].content[0]", "has no result"];
const noReasoning = ["reasoning-dropped", "messages[1]", "without reasoning_content, which DeepSeek demands"];

/** The index gives each answer in prose. These are the same, as the one problem's rule, path and words. */
const answers = {
  "python-list.txt": ["result-orphan", "messages[2]", "content part, at messages[1].content[1], not in tool_calls"],
  "http-dump.txt": noReasoning,
  "gateway-debug-log.txt": unanswered,
  "curl.txt": unanswered,
  "browser.har": unanswered,
  "reasoning-required.json": noReasoning,
  "role-order.json": ["role-order", "messages[3]", "Mistral wants an assistant message between a result and the next"],
  "id-format.json": ["call-id", "messages[1].tool_calls[0]", "Mistral wants 9 letters or digits"],
  "no-tool-config.json": ["tools-missing", "toolConfig", "has tool blocks, and the request has no toolConfig"],
  "broken-arguments.json": ["arguments-invalid", "messages[1].tool_calls[0]", "not JSON"],
  "foreign-signature.json": ["signature-foreign", "messages[1].content[0].signature", "gAAAAA, as OpenAI's do"],
  "lost-item-id.json": ["reasoning-dangling", "input[1]", "The error confirms it"],
};

const rows = readFileSync(join(folder, "index.tsv"), "utf8").trim().split("\n").slice(1);

test.each(rows.map((row) => row.split("\t")))("%s, %s: %s", async (file) => {
  const errorFile = join(folder, file.replace(/\.\w+$/, ".error.txt"));
  const hasError = existsSync(errorFile);
  const { code, stdout } = await canary([
    "lint",
    join(folder, file),
    "--json",
    ...(hasError ? ["--error", errorFile] : []),
  ]);
  const { problems, warnings, error } = JSON.parse(stdout);
  const [rule, path, words] = answers[file];
  expect({ code, problems, warnings }).toMatchObject({
    code: 1,
    problems: [{ request: 1, rule, path, message: expect.stringContaining(words) }],
    warnings: [],
  });
  const holdsError = hasError || ["http-dump.txt", "browser.har"].includes(file);
  expect(error?.kind).toBe(holdsError ? rule.replace("signature-foreign", "signature-invalid") : undefined);
});
