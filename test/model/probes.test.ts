import { beforeAll, expect, test } from "vitest";
import { canary, scratch } from "../support/cli.ts";
import { verdicts } from "../support/probing.ts";
import { startModelServer } from "./server/index.ts";

let server;

beforeAll(async () => {
  server = await startModelServer();
  return server.close;
});

async function probe(...probes) {
  const target = ["--base-url", `${server.url}/v1`, "--model", server.model, "--timeout", "900", "--concurrency", "2"];
  const { stdout } = await canary(["probe", ...target, "--probe", probes.join(), "--json"], { cwd: scratch() });
  return JSON.parse(stdout);
}

test("a real model behind a positional template swaps, and canary template says why", async () => {
  const run = await probe("pairing");
  console.log(
    run.results.map(({ probe, status, outcome, summary }) => `${probe}: ${status} ${outcome}. ${summary}`).join("\n"),
  );
  expect(run.results[0]).toMatchObject({
    probe: "tool-order",
    outcome: "swapped",
    cause: expect.stringMatching(/^The server:/),
  });
  expect(verdicts(run)["parallel-calls"]).toBe("pass parallel");
  // A small model may fail these controls, but it cannot pair by ids that it never sees.
  for (const name of ["tool-order-rotated", "tool-order-scripted"])
    expect(verdicts(run)[name]).toMatch(/^(fail swapped|inconclusive)/);

  for (const source of [server.templateFile, server.url]) {
    expect(JSON.parse((await canary(["template", source, "--json"])).stdout).verdict).toBe("positional");
  }
});
