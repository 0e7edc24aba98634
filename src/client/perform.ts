// The two ways to get a client through a scenario: run its command, or wait for someone who drives it by hand.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Simulator } from "../simulator/index.ts";
import { type ExitProblem, start } from "./command.ts";
import { commandEnvironment } from "./environment.ts";
import { uniqueWord } from "./lookup.ts";
import type { ClientScenario } from "./scenarios.ts";
import type { Stage } from "./stage.ts";

/** How the client's part in a scenario ended. */
export interface ClientEnding {
  /** Why canary stopped it, if it did. */
  stopped?: "silent" | "endless" | "interrupted";
  failure?: ExitProblem;
  output?: string;
}

export type Performer = (stage: Stage, simulator: Simulator, signal: AbortSignal) => Promise<ClientEnding>;

/** A tool loop takes three, and an agent asks for a title or two. */
const mostRequests = 40;
/** After a refusal the verdict is in, and a client may wait for minutes before it tries again. */
const afterRefusalMs = 3000;

export function byCommand(command: string[], inherited: NodeJS.ProcessEnv, patienceMs: number): Performer {
  return async (stage, simulator, signal) => {
    const { url } = simulator.mount(uniqueWord(stage.scenario.id), stage.settings);
    const running = start(command, commandEnvironment(inherited, url, stage.scenario.model));
    let silence: NodeJS.Timeout | undefined;
    const stopped = new Promise<ClientEnding["stopped"]>((resolve) => {
      const wait = (ms: number) => {
        clearTimeout(silence);
        silence = setTimeout(resolve, ms, "silent").unref();
      };
      wait(patienceMs);
      stage.on("request", () => (stage.requests.length > mostRequests ? resolve("endless") : wait(patienceMs)));
      stage.on("end", () => stage.isAnswered || wait(Math.min(patienceMs, afterRefusalMs)));
      if (signal.aborted) resolve("interrupted");
      signal.addEventListener("abort", () => resolve("interrupted"));
    });
    const ending = await Promise.race([
      running.ended.then((failure): ClientEnding => ({ failure })),
      stopped.then((why): ClientEnding => ({ stopped: why })),
    ]);
    clearTimeout(silence);
    return { ...ending, output: await running.stop() };
  };
}

/** The client is set up once, so every scenario has the same address. */
export function byHand(announce: (scenario: ClientScenario, url: string) => void): Performer {
  return async (stage, simulator, signal) => {
    announce(stage.scenario, simulator.mount("canary", stage.settings).url);
    try {
      await once(stage, "end", { signal });
      // The last answer has yet to be written and read.
      await sleep(300);
      return {};
    } catch {
      return { stopped: "interrupted" };
    }
  };
}
