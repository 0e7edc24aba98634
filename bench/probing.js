// The time, CPU and memory that `canary probe` takes.
import { floor, labs, medians, openModel, probe, signingModel, times } from "./measure.js";
import { withSimulator } from "./servers.js";
import { printRatio, printTarget } from "./table.js";

export const latency = () =>
  withSimulator(["--latency", "50"], async (baseUrl) => {
    const [{ wall }] = await medians(7, () => probe({ lab: { baseUrl, models: signingModel } }));
    printRatio("Time for the suite at 50 ms a request, against one request", wall, 50, 970 / 50);
  });

export const cpu = () =>
  withSimulator([], async (baseUrl) => {
    const mixed = times(10, (at) => `${at % 2 ? signingModel : openModel}-${at}`);
    const workloads = [
      ["`tool-order` on 100 targets", 4.5, times(100, (at) => `${openModel}-${at}`), "--probe", "tool-order"],
      ["the suite on 10 targets", 3.5, mixed],
    ];
    for (const [name, atMost, models, ...args] of workloads) {
      const run = () => probe({ lab: { baseUrl, models } }, ...args, "--concurrency", "32");
      const { requests } = await run();
      const [own, bare] = await medians(7, run, () => floor(baseUrl, requests));
      printRatio(`CPU for ${name}, against the floor`, own.cpu, bare.cpu, atMost);
    }
  });

export const scale = () =>
  withSimulator([], async (baseUrl) => {
    const entry = () => ({ baseUrl, models: openModel });
    const few = await probe(labs(250, entry), "--probe", "tool-order");
    const many = await probe(labs(1250, entry), "--probe", "tool-order");
    printTarget("Memory for `tool-order` on 1,250 targets", { value: many.megabytes, atMost: 250, unit: " MB" });
    printRatio("CPU for those, against 250 targets", many.cpu, few.cpu, 5);
  });
