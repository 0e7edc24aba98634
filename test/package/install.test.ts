import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { root, scratch } from "../support/cli.ts";
import { freePort } from "../support/launch.ts";
import { simulate } from "../support/probing.ts";
import { must, shell } from "../workflows/runner.ts";

const blocks = (page, language) =>
  [...readFileSync(join(root, "docs", page), "utf8").matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(
    ([, code]) => code,
  );

async function install(source, cwd) {
  writeFileSync(join(cwd, "package.json"), '{ "private": true }');
  await must(`npm install --prefer-offline ${source}`, cwd);
}

// --no keeps npx from ever fetching the unrelated package of that name.
const demo = (cwd) => must("npx --no canary probe --demo", cwd);

let installed;

beforeAll(async () => {
  installed = mkdtempSync(join(tmpdir(), "canary-installed-"));
  const tarball = await must(`npm pack --silent "${root}"`, installed);
  await install(`./${tarball.split("\n").at(-1)}`, installed);
  return () => rmSync(installed, { recursive: true });
});

test("the demo runs from a tarball, and the shipped config is found", async () => {
  expect(await demo(installed)).toContain("SIMULATED");
  expect(await shell("npx --no canary probe", installed)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("NOVITA_API_KEY"),
  });
});

test("the demo runs from a git URL", async () => {
  const cwd = scratch();
  await must(`git clone -q "${root}" source`, cwd);
  await install(`git+file://${cwd}/source`, cwd);
  expect(await demo(cwd)).toContain("SIMULATED");
});

test("the probe in the docs runs from providers.yaml and from the library, and is typed", async () => {
  const [probe, scripted, library] = blocks("custom-probes.md", "js");
  const [config] = blocks("custom-probes.md", "yaml");
  expect(probe.split("\n").length).toBeLessThan(40);
  writeFileSync(join(installed, "result-tail.mjs"), probe);
  const against = async (text, ...faults) => text.replace("http://127.0.0.1:8787/v1", await simulate(...faults));

  writeFileSync(join(installed, "own.yaml"), await against(config, "truncate-input"));
  const { code, stdout } = await shell("npx --no canary probe --config own.yaml --probe result-tail --json", installed);
  expect([code, JSON.parse(stdout).results]).toMatchObject([
    1,
    [{ probe: "result-tail", status: "fail", outcome: "lost" }],
  ]);
  expect(readFileSync(join(installed, "reports/findings/result-tail.md"), "utf8")).toContain("long tool result");

  writeFileSync(join(installed, "run.mjs"), await against(library));
  expect(await must("node run.mjs", installed)).toMatch(/result-tail pass/);

  const check = `"${root}node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --module nodenext --types node --typeRoots "${root}node_modules/@types"`;
  writeFileSync(join(installed, "scripted.mjs"), scripted);
  await must(`${check} run.mjs scripted.mjs`, installed);
  writeFileSync(join(installed, "typo.mjs"), probe.replace('? "lost"', '? "lots"'));
  expect((await shell(`${check} typo.mjs`, installed)).stdout).toContain('"lots"');
});

test("the scripted probe in the docs passes, also on a model that makes one call, and finds its fault", async () => {
  writeFileSync(join(installed, "empty-neighbour.mjs"), blocks("custom-probes.md", "js")[1]);
  const outcomeWith = async (...faults) => {
    const providers = { local: { baseUrl: await simulate(...faults), models: ["my-model"] } };
    writeFileSync(join(installed, "scripted.yaml"), JSON.stringify({ probes: ["./empty-neighbour.mjs"], providers }));
    const command = "npx --no canary probe --config scripted.yaml --probe empty-neighbour --json";
    const { stdout } = await shell(`${command} --out "${scratch()}"`, installed);
    return JSON.parse(stdout).results[0].outcome;
  };
  expect(await outcomeWith("single-call")).toBe("arrived");
  expect(await outcomeWith("reject-empty-result")).toBe("broken");
});

test("the gateway guide's commands make a gate that a gateway passes until it swaps results", async () => {
  const cwd = scratch();
  const [port, upstreamPort] = await Promise.all([freePort(), freePort()]);
  const [setUp, check] = blocks("gateways.md", "sh").map((script) => script.replaceAll("4000", port));
  const [install, init, record, ...more] = setUp.replaceAll("\\\n", "").trim().split("\n");
  expect(more).toEqual([]);
  await must(`cp "${installed}"/canary-probe-*.tgz .; ${install}; ${init}`, cwd);
  const config = join(cwd, "providers.yaml");
  writeFileSync(config, readFileSync(config, "utf8").replaceAll("8787", upstreamPort));

  const beside = (mode, command) =>
    shell(
      `node "${root}test/package/gateway.js" ${mode} ${port} ${upstreamPort} &
      trap 'kill $!' EXIT
      curl -s -o /dev/null --retry 30 --retry-connrefused --retry-delay 1 http://127.0.0.1:${port}/
      ${command}`,
      cwd,
    );
  const unchanged = await beside("faithful", `${record}\n${check}`);
  expect(unchanged.code, unchanged.stdout + unchanged.stderr).toBe(0);
  expect(await beside("careless", check)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("REGRESSION New: tool-order"),
  });
});
