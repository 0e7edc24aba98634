import { execFileSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { canary, folder, measure, medians, print, probe, root, times, withSimulator } from "./measure.js";

const signing = "gemini-3.8-flash";
const ratio = (value, floor, unit) =>
  `${(value / floor).toFixed(2)}x (${Math.round(value)} / ${Math.round(floor)} ${unit})`;

export const cpu = () =>
  withSimulator([], async (baseUrl) => {
    const workloads = {
      "whole suite, 10 targets": [
        { lab: { baseUrl, models: times(10, (at) => `${at % 2 ? signing : "open-model"}-${at}`) } },
      ],
      "tool-order, 100 targets": [
        { lab: { baseUrl, models: times(100, (at) => `open-model-${at}`) } },
        "--probe",
        "tool-order",
      ],
    };
    for (const [name, args] of Object.entries(workloads)) {
      const run = () => probe(...args, "--concurrency", "32");
      const { requests } = await run();
      const [own, floor] = await medians(7, run, () =>
        measure([join(import.meta.dirname, "floor.js"), baseUrl, requests]),
      );
      print(`CPU, ${name}, ${requests} requests`, ratio(own.cpu, floor.cpu, "ms"), "at most 3.5x the floor");
    }
  });

export const suite = () =>
  withSimulator(["--latency", "50"], async (baseUrl) => {
    const [run] = await medians(3, () => probe({ lab: { baseUrl, models: signing } }));
    print(
      "Default suite, requests",
      `${run.requests} (${run.inputTokens} + ${run.outputTokens} tokens)`,
      "at most 120",
    );
    print("Default suite, one by one / as sent", ratio(run.requests * 50, run.wall, "ms"), "at least 4x");
  });

export async function help() {
  const [own, floor] = await medians(
    21,
    () => measure([canary, "--help"]),
    () => measure(["-e", "0"]),
  );
  print("--help / node -e 0", ratio(own.wall, floor.wall, "ms"), "at most 2.3x");
}

export function size() {
  const cwd = folder({ "package.json": "{}" });
  const npm = (...args) => execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" }).trim();
  npm("install", "--prefer-offline", npm("pack", root).split("\n").at(-1));
  const paths = readdirSync(join(cwd, "node_modules"), { recursive: true });
  const bytes = paths.reduce((sum, path) => sum + statSync(join(cwd, "node_modules", path)).blocks * 512, 0);
  print("Installed size, on disk", `${(bytes / 1e6).toFixed(1)} MB`, "at most 10 MB");
}

export const scale = () =>
  withSimulator([], async (baseUrl) => {
    const providers = (count) =>
      Object.fromEntries(times(count, (at) => [`lab-${at}`, { baseUrl, models: "open-model" }]));
    const [few, many] = [
      await probe(providers(250), "--probe", "tool-order"),
      await probe(providers(1250), "--probe", "tool-order"),
    ];
    print(`Memory, 1,250 targets, ${many.requests} requests`, `${Math.round(many.megabytes)} MB`, "at most 250 MB");
    print("CPU, 1,250 targets / 250 targets", ratio(many.cpu, few.cpu, "ms"), "at most 5x");
  });
