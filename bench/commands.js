// The other ways to run probes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  canary,
  configFolder,
  floor,
  folder,
  labs,
  measure,
  openModel,
  probe,
  root,
  signingModel,
  times,
  typical,
} from "./measure.js";
import { forward, freePort, reply, withServer, withSimulator } from "./servers.js";
import { number, printCommand } from "./table.js";

export async function demo() {
  printCommand("`list`", "", await typical(() => measure([canary, "list"])));
  printCommand("`probe --demo`", "", await typical(() => measure([canary, "probe", "--demo"])));
  const cwd = configFolder(labs(1250, () => ({ baseUrl: "http://127.0.0.1:9", models: "m" })));
  printCommand("`probe --dry-run`", "1,250 targets", await typical(() => measure([canary, "probe", "--dry-run"], cwd)));
}

export async function gateway() {
  const port = await freePort();
  const passOn = (request, response) => forward(request, response, `http://127.0.0.1:${port}`);
  await withServer(passOn, async (baseUrl) => {
    for (const count of [1, 10]) {
      const models = times(count, (at) => `${signingModel}-${at}`);
      const run = await typical(() => probe({ gateway: { baseUrl, models } }, "--simulate-upstream", port));
      printCommand("`probe --simulate-upstream`", `${count} behind a gateway, ${number(run.requests)} requests`, run);
    }
  });
}

export const sweep = () =>
  withSimulator([], async (upstream) => {
    for (const count of [2, 30]) {
      const endpoints = times(count, (at) => ({ tag: `host-${at}`, provider_name: `host-${at}` }));
      const route = ({ path, body }, response) => {
        if (path.endsWith("/endpoints")) return reply(response, 200, { data: { endpoints } });
        const { provider: pin, ...rest } = JSON.parse(body);
        const naming = (text) => text.replace(/^(data: )?\{/gm, `$&"provider":"${pin.only[0]}",`);
        return forward({ path, body: JSON.stringify(rest) }, response, upstream, naming);
      };
      const run = await withServer(route, (baseUrl) =>
        typical(() => probe({ router: { baseUrl, models: `acme/${openModel}` } }, "--hosts", "all", "--yes")),
      );
      printCommand("`probe --hosts all`", `${count} hosts, ${number(run.requests)} requests`, run);
    }
  });

export async function client() {
  const program = join(import.meta.dirname, "programs/client.js");
  for (const bytes of [1000, 1_000_000]) {
    const run = await typical(async () => {
      const whole = await measure([canary, "client", "--as", "google-openai", "--", process.execPath, program, bytes]);
      const ownMs = readFileSync(join(whole.cwd, "client-ms"), "utf8").split("\n").map(Number);
      return { ...whole, wall: ownMs.reduce((left, ms) => left - ms, whole.wall) };
    });
    printCommand("`client`, beyond the client's own time", `A system prompt of ${number(bytes / 1000)} kB`, run);
  }
}

export const library = () =>
  withSimulator([], async (baseUrl) => {
    for (const count of [1, 50]) {
      const options = { providers: { lab: { baseUrl, models: times(count, (at) => `${openModel}-${at}`) } } };
      const script = `import { runProbes } from "${pathToFileURL(join(root, "dist/index.js"))}";
        await runProbes(${JSON.stringify(options)});`;
      const run = await typical(() => measure(["run.mjs"], folder({ "run.mjs": script })));
      printCommand("`runProbes`", `The suite on ${count}`, run);
    }
  });

export const simulate = () =>
  withSimulator([], async (baseUrl) => {
    printCommand("The floor against `simulate`", "10,000 requests", await typical(() => floor(baseUrl, 10_000)));
  });
