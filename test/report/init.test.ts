import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { contents, read, readJson } from "../results/runs.ts";
import { canary, scratch } from "../support/cli.ts";

const workflowFile = ".github/workflows/canary.yml";
const secretsIn = (cwd) =>
  Object.keys(parse(read(cwd, workflowFile)).jobs.probe.steps.find(({ name }) => name === "Probe").env);

test("init writes a config, its schema and a workflow that never fetches canary by name", async () => {
  const cwd = scratch();
  expect((await canary(["init"], { cwd })).code).toBe(0);
  expect(Object.keys(contents(cwd))).toEqual([workflowFile, "providers.schema.json", "providers.yaml"]);
  expect(readJson(cwd, "providers.schema.json").properties.providers.additionalProperties.required).toEqual(["models"]);
  expect(secretsIn(cwd)).toEqual(["TOGETHER_API_KEY", "GEMINI_API_KEY", "CANARY_WEBHOOK_URL"]);
  const scripts = parse(read(cwd, workflowFile)).jobs.probe.steps.flatMap(({ run }) => run ?? []);
  expect(scripts.join("\n").match(/\bnp[mx] \w+/g)).toEqual(["npm ci"]);
});

test("the starter config is valid, and a broken one is reported by line", async () => {
  const cwd = scratch();
  await canary(["init"], { cwd });
  expect((await canary(["probe", "--dry-run"], { cwd, env: { TOGETHER_API_KEY: "unused" } })).code).toBe(0);
  writeFileSync(join(cwd, "providers.yaml"), "providers:\n  groq:\n    modles: m\n");
  expect(await canary(["init"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("providers.yaml:3"),
  });
});

test("init names the secrets of an existing config, and later says which the workflow lacks", async () => {
  const cwd = scratch();
  const config = `providers:
  cloud: { preset: azure, models: m }
  local: { baseUrl: "http://127.0.0.1:1/v1", dialect: openai-chat, models: m }
  groq: { apiKeyEnv: [FIRST, $SECOND], headers: { x-team: "Team \${TEAM}" }, models: m }
`;
  writeFileSync(join(cwd, "providers.yaml"), config);
  await canary(["init"], { cwd });
  expect(secretsIn(cwd)).toEqual([
    "AZURE_OPENAI_API_KEY",
    "AZURE_OPENAI_ENDPOINT",
    "FIRST",
    "SECOND",
    "TEAM",
    "CANARY_WEBHOOK_URL",
  ]);

  writeFileSync(join(cwd, "providers.yaml"), `${config}  xai: { models: m }\n`);
  const before = contents(cwd);
  const again = await canary(["init"], { cwd });
  expect(again.stdout.match(/\w+: \$\{\{.*/g)).toEqual(["XAI_API_KEY: ${{ secrets.XAI_API_KEY }}"]);
  expect(contents(cwd)).toEqual(before);
});
