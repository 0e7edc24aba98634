import type { PlannedTarget } from "../engine/plan.ts";
import type { RunOptions } from "../engine/run.ts";
import { statusCounts } from "../report/terminal.ts";
import { hostName } from "../report/wording.ts";
import { clip, oneLine, plural } from "../text.ts";

type Progress = Pick<RunOptions, "onResult" | "onTarget" | "onExchange" | "onWait"> & { stop(): void };

/** On standard error: one line that is redrawn on a terminal, and plain lines anywhere else. */
export function startProgress(planned: PlannedTarget[]): Progress {
  const { stderr } = process;
  const live = stderr.isTTY && !process.env.CI && process.env.TERM !== "dumb";
  const done = { targets: 0, verdicts: 0, replies: 0 };
  let latest = "";
  let waiting = { until: 0, what: "" };
  const told = new Set<string>();
  const status = () => {
    const counts = `${done.targets} of ${plural(planned.length, "target")} done, ${plural(done.verdicts, "verdict")}, ${plural(done.replies, "reply", "replies")}`;
    const seconds = Math.ceil((waiting.until - performance.now()) / 1000);
    return seconds > 0 ? `Waiting ${seconds} s for ${waiting.what}; ${counts}` : counts;
  };
  const redraw = (line: string) => stderr.write(`\r\x1b[K${clip(line, (stderr.columns || 80) - 1)}`);
  const timer = setInterval(() => (live ? redraw(status() + latest) : console.error(status())), live ? 100 : 30_000);

  return {
    onExchange: () => done.replies++,
    onWait({ provider, ms, reason }) {
      const what = oneLine(`${provider}: ${reason}`);
      if (performance.now() + ms > waiting.until) waiting = { until: performance.now() + ms, what };
      // A log gets each reason once, and then every half minute with the counts.
      if (live || ms === 0 || told.has(what)) return;
      told.add(what);
      console.error(`Waiting for ${what}.`);
    },
    onResult({ probe, status }) {
      done.verdicts++;
      latest = `; ${probe}: ${status}`;
    },
    onTarget(results) {
      done.targets++;
      const [first] = results;
      if (live || !first) return;
      console.error(
        oneLine(`[${done.targets}/${planned.length}] ${hostName(first)} ${first.model}: ${statusCounts(results)}`),
      );
    },
    stop() {
      clearInterval(timer);
      if (live) redraw("");
    },
  };
}
