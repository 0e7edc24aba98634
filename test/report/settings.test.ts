import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publish, rebuild } from "../../src/cli/publish.ts";
import { runProbes } from "../../src/index.ts";
import { read } from "../results/runs.ts";
import { scratch } from "../support/cli.ts";
import { simulate } from "../support/probing.ts";

function runWith(settings, providers) {
  const config = join(scratch(), "providers.yaml");
  writeFileSync(config, JSON.stringify({ ...settings, providers }));
  return runProbes({ config, env: {}, probe: ["tool-order"] });
}

test("sameModel and siteUrl go from the config into history, where canary report finds them", async () => {
  const settings = { sameModel: { gemma: ["prod", "google/gemma-4"] }, siteUrl: "https://example.com/canary/" };
  const run = await runWith(settings, {
    swapper: { baseUrl: await simulate("pair-by-position"), models: "prod" },
    sound: { baseUrl: await simulate(), models: "google/gemma-4" },
  });
  const out = scratch();
  await publish(run, out, {});
  await rebuild(out);
  expect(read(out, "index.md")).toMatch(/### gemma\n\n.*\n.*\n\| 1 \| sound .*\n\| 2 \| swapper .*critical/);
  expect(read(out, "site/feed.xml")).toContain('href="https://example.com/canary/findings/tool-order.html"');
});

test.each(["example.com", "javascript:alert(1)", "https://me:secret@example.com", "https://example.com/?a=1"])(
  "the siteUrl %s is refused",
  (siteUrl) => expect(runWith({ siteUrl }, {})).rejects.toThrow(/siteUrl must be an address such as/),
);
