// Runs the client's command, with no shell, and leaves nothing of it running.

import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** How a command ended by itself, as the end of a sentence. Undefined for exit code 0. */
export type ExitProblem = string | undefined;

export interface Running {
  ended: Promise<ExitProblem>;
  /** Ends it and all that it started. Gives the end of its output. */
  stop(): Promise<string>;
}

const keptOutput = 16_000;
const graceMs = 500;

export function start([program = "", ...args]: string[], env: Record<string, string>): Running {
  const isWindows = process.platform === "win32";
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "pipe"], detached: !isWindows });
  const since = startTime(child.pid);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk: string) => {
      output += chunk;
      // The cut takes the rest of its word, which may be a key.
      if (output.length > keptOutput) output = output.slice(-keptOutput).replace(/^\S{0,500}/, "");
    });
  }
  const ended = new Promise<ExitProblem>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) => resolve(`could not be started (${error.code})`));
    child.on("exit", (code, signal) => {
      resolve(signal ? `was ended by ${signal}` : code ? `exited with code ${code}` : undefined);
    });
  });
  const closed = new Promise((resolve) => child.on("close", resolve));

  const send = (signal: NodeJS.Signals) => {
    if (!child.pid) return;
    for (const pid of [isWindows ? child.pid : -child.pid, ...markedSince(since, `CANARY_URL=${env.CANARY_URL}`)]) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has ended already.
      }
    }
  };
  const kill = () => send("SIGKILL");
  process.once("exit", kill);
  const closedOrLate = () => Promise.race([closed, sleep(graceMs, undefined, { ref: false })]);
  return {
    ended,
    async stop() {
      send("SIGTERM");
      await closedOrLate();
      kill();
      process.off("exit", kill);
      await closedOrLate();
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      return output;
    },
  };
}

function aboutProcess(pid: number | string | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** In clock ticks, on Linux. */
const startTime = (pid: number | string | undefined) =>
  Number(aboutProcess(pid, "stat").split(") ").at(-1)?.split(" ")[19]);

/** A daemon leaves the command's process group, but is younger than the command and inherits its unique address. */
function markedSince(since: number, mark: string): number[] {
  if (Number.isNaN(since)) return [];
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && startTime(pid) >= since)
    .filter((pid) => aboutProcess(pid, "environ").split("\0").includes(mark))
    .map(Number);
}
