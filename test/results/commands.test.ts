import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { canary, scratch } from "../support/cli.ts";
import { simulate } from "../support/probing.ts";

function configure(cwd, providers) {
  const entries = Object.entries(providers).map(([name, entry]) => [name, { models: ["open-model"], ...entry }]);
  writeFileSync(join(cwd, "providers.yaml"), JSON.stringify({ providers: Object.fromEntries(entries) }));
}

test("a key that vanishes gives exit 3, and one that was never set does not", async () => {
  const cwd = scratch();
  const baseUrl = await simulate();
  configure(cwd, { open: { baseUrl }, keyed: { baseUrl, apiKeyEnv: "LAB_KEY" } });
  const probe = (env) => canary(["probe", "--probe", "parallel-calls:basic"], { cwd, env });
  expect([(await probe({})).code, (await probe({ LAB_KEY: "made-up-key" })).code]).toEqual([0, 0]);
  expect(await probe({})).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/keyed was measured before.*LAB_KEY/),
  });
});

test("replay does not call a fault gone that still strikes 3 requests in 10", async () => {
  const cwd = scratch();
  configure(cwd, { lab: { baseUrl: await simulate("shared-stream-index") } });
  await canary(["probe", "--probe", "stream-assembly:basic"], { cwd });
  const replay = async (baseUrl) => {
    const { stdout } = await canary(["replay", "reports/findings/stream-assembly.json", "--base-url", baseUrl], {
      cwd,
    });
    return stdout.split(":")[0];
  };
  const flickering = await simulate("shared-stream-index:0.3");
  for (let left = 3; left > 0; left--) expect(await replay(flickering)).toBe("Still holds");
  expect(await replay(await simulate())).toBe("No longer holds");
});
