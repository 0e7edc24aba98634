import { testClient } from "../../src/client/run.ts";
import { prompt } from "../../src/client/scenarios.ts";
import { protocols } from "./protocols.ts";

/** A tool loop. It is correct unless `turn` edits what the model said, or `results` what the tools gave. */
export async function agent(dialect, setting) {
  const {
    turn = () => {},
    results = (done) => done,
    inCompletionOrder,
    oneByOne,
    url,
    layout = (all) => all,
  } = setting;
  const protocol = protocols[dialect];
  const history = [protocol.user(prompt)];
  for (;;) {
    const said = await protocol.send(history, setting);
    const calls = protocol.calls(said);
    if (calls.length === 0) return [...history, ...said];
    const finished = [];
    const run = async ({ id, args }) => {
      const key = /item-\w+/.exec(JSON.stringify(args))[0];
      const done = { id, value: await (await fetch(`${url}/lookup?key=${key}`)).text() };
      finished.push(done);
      return done;
    };
    const running = [];
    for (const call of calls) running.push(oneByOne ? await run(call) : run(call));
    const done = await Promise.all(running);
    turn(said);
    history.push(...said, ...layout(protocol.results(results(inCompletionOrder ? finished : done))));
  }
}

/** Tests `client`, a function of a scenario's address and model, in this process. */
export function tested(vendor, client) {
  async function perform(stage, simulator) {
    const { url } = simulator.mount(stage.scenario.id, stage.settings);
    return client({ url, model: stage.scenario.model }).then(
      () => ({}),
      (error) => ({ failure: "exited with code 1", output: String(error) }),
    );
  }
  return testClient({ name: "small", vendor, perform, env: {}, signal: new AbortController().signal });
}

export const testedAgent = (vendor, dialect, setting = {}) =>
  tested(vendor, (scenario) => agent(dialect, { ...scenario, ...setting }));

/** Such as `{ order: "warn completion-order" }`, for each probe that neither passed nor was untestable. */
export function problems({ results }) {
  const shown = results.filter(({ status }) => status !== "pass" && status !== "untestable");
  const short = (id) => id.replace("client-", "");
  const reading = ({ status, outcome, defect, probe }) =>
    `${status} ${outcome}${defect && defect !== probe ? ` (${short(defect)})` : ""}`;
  return Object.fromEntries(shown.map((result) => [short(result.probe), reading(result)]));
}

export const passed = ({ results }) =>
  results.flatMap(({ probe, status }) => (status === "pass" ? probe.replace("client-", "") : [])).join(" ");
