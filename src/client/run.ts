// Takes a client through a vendor's scenarios, one after another, and gives the results in the stored form.

import { homedir } from "node:os";
import { stripVTControlCharacters } from "node:util";
import { presets } from "../config/presets.ts";
import { catalogue } from "../defects/index.ts";
import { defectTexts } from "../results/defects.ts";
import { type Result, type Run, runSchemas, schemaVersion, timeNow } from "../schema/run.ts";
import { type Simulator, startSimulator } from "../simulator/index.ts";
import { oneLine } from "../text.ts";
import { keyMasker } from "./environment.ts";
import type { ScenarioJudgement } from "./fault.ts";
import { blameStream, judge } from "./judge.ts";
import type { Performer } from "./perform.ts";
import { clientProbes } from "./probes.ts";
import { type ClientScenario, scenarios } from "./scenarios.ts";
import { Stage } from "./stage.ts";
import { serves, troubleOf } from "./trouble.ts";
import type { Vendor } from "./vendors.ts";
import { verdictOn } from "./verdict.ts";

export interface ClientTest {
  /** The client's name in the results. */
  name: string;
  vendor: Vendor;
  perform: Performer;
  /** canary's own environment, whose keys no result may show. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  port?: number;
  note?: string;
}

interface Played extends ScenarioJudgement {
  stage: Stage;
}

export async function testClient(test: ClientTest): Promise<Run> {
  const startedAt = timeNow();
  const simulator = await startSimulator({
    port: test.port,
    script: () => ({ text: "This is no scenario's address." }),
  });
  const scrub = scrubber(test.env);
  const stages: Stage[] = [];
  const play = (scenario: ClientScenario) => {
    const stage = new Stage(scenario);
    stages.push(stage);
    return playOnce(stage, simulator, test, scrub);
  };
  const judgements: ScenarioJudgement[] = [];
  try {
    for (const scenario of scenarios[test.vendor]) {
      const dialect = stages[0]?.rounds[0]?.dialect;
      if (scenario.dialects && !scenario.dialects.some((each) => each === dialect)) continue;
      judgements.push(...(await withStreamControl(scenario, play, test.signal)));
      if (test.signal.aborted || judgements.some(({ trouble }) => trouble)) break;
    }
  } finally {
    await simulator.close();
  }
  return runSchemas(scrub).run.parse({ ...runOf(test, stages, judgements), startedAt });
}

async function playOnce(
  stage: Stage,
  simulator: Simulator,
  test: ClientTest,
  scrub: (text: string) => string,
): Promise<Played> {
  const { output = "", ...ending } = await test.perform(stage, simulator, test.signal);
  const isServed = stage.rounds.slice(0, 1).every(({ dialect }) => serves(test.vendor, dialect));
  const judgement = isServed ? judge(stage, test.vendor) : { faults: [], exercised: new Set<never>() };
  // Scrubbed before it is cut, so that the cut leaves no stub of a key.
  const scrubbed = { ...ending, output: scrub(stripVTControlCharacters(output)) };
  return { ...judgement, stage, trouble: troubleOf(stage, scrubbed, judgement.faults, test.vendor) };
}

/** A client that copes with the vendor's own streams never sees the control. */
async function withStreamControl(
  scenario: ClientScenario,
  play: (scenario: ClientScenario) => Promise<Played>,
  signal: AbortSignal,
): Promise<ScenarioJudgement[]> {
  const first = await play(scenario);
  const [opening] = first.stage.rounds;
  const wasOddStream = opening?.dialect === "openai-chat" && opening.request?.stream && opening.reply;
  const wentWrong = first.trouble ?? first.faults.find(({ probe }) => probe !== "client-order");
  if (!scenario.streamControl || !wasOddStream || !wentWrong || signal.aborted) return [first];
  const control = await play(scenario.streamControl);
  if (control.stage.replays.length === 0 || signal.aborted) return [first];
  // A client that stopped may have done so by chance.
  const own = first.stage.replays.length > 0 ? first : await play(scenario);
  if (own.trouble?.outcome === "no-request" || signal.aborted) return [own, control];
  return [blameStream(own.stage, own, control), control];
}

function runOf(
  { name, vendor, note, signal }: ClientTest,
  stages: Stage[],
  judgements: ScenarioJudgement[],
): Omit<Run, "startedAt"> {
  const requests = stages.flatMap((stage) => stage.requests);
  const target = { provider: name, model: vendor };
  const [usualDialect = ""] = Object.keys(presets[vendor].baseUrls);
  const dialect = stages[0]?.rounds[0]?.dialect ?? requests[0]?.dialect ?? usualDialect;
  const results = clientProbes
    .map((probe): Result => {
      const verdict = verdictOn(probe, judgements);
      const { status = "error" } = probe.outcomes[verdict.outcome] ?? {};
      const summary = oneLine(verdict.summary);
      return { ...target, dialect, probe: probe.id, status, ...verdict, summary, intermittent: false, remedies: [] };
    })
    // What had not come up yet may have been about to.
    .filter(({ status }) => !signal.aborted || status !== "untestable");
  const tokens = (field: "inputTokens" | "outputTokens") =>
    requests.reduce((sum, { reply }) => sum + (reply?.[field] ?? 0), 0);
  return {
    schemaVersion,
    simulated: false,
    simulatedPeer: "vendor",
    note,
    interrupted: signal.aborted || undefined,
    usage: { requests: requests.length, inputTokens: tokens("inputTokens"), outputTokens: tokens("outputTokens") },
    fromConfig: false,
    targets: [target],
    probes: clientProbes,
    defects: defectTexts(results, clientProbes, catalogue),
    results,
  };
}

/** Stack traces and prompts name the user's folders. */
function scrubber(env: NodeJS.ProcessEnv): (text: string) => string {
  const maskKeys = keyMasker(env);
  const folders = Object.entries({ ".": process.cwd(), "~": homedir() }).filter(([, path]) => path.length > 4);
  return (text) => folders.reduce((rest, [short, path]) => rest.replaceAll(path, short), maskKeys(text));
}
