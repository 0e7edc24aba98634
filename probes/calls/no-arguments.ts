import {
  compare,
  defineProbe,
  type Exchange,
  type JsonObject,
  noCall,
  observe,
  offer,
  otherMode,
  remedy,
  replay,
  type Target,
  user,
} from "../../src/kit.ts";

const noParameters = { type: "object", properties: {} };
const oneParameter = { type: "object", properties: { scope: { type: "string", enum: ["read"] } }, required: ["scope"] };

function ask(target: Target, parameters: JsonObject, which: number): Promise<Exchange> {
  const text = `Call the get_token tool, then reply with its result${which ? " alone" : " and nothing else"}.`;
  return offer(target, {
    messages: [user(text)],
    tools: [{ name: "get_token", description: "Returns a token.", parameters }],
  });
}

export default defineProbe({
  id: "no-arguments",
  group: "tools",
  severity: "medium",
  requirement: "A call to a tool without parameters arrives, and is accepted back.",
  method:
    "The model calls a tool that has no parameters, and the call is replayed exactly as it came. The controls are the other stream mode, and the same tool with one parameter.",
  impact: "Tools such as get_time never run, or break the conversation for good once they have.",
  outcomes: {
    works: { status: "pass", title: "Calls without arguments work" },
    "call-lost": { status: "fail", defect: "no-arguments", title: "Calls without arguments vanish" },
    "replay-rejected": {
      status: "fail",
      defect: "no-arguments-refused",
      title: "A call without arguments cannot be replayed",
    },
    "empty-string": {
      status: "warn",
      defect: "no-arguments-empty-string",
      title: "A call without arguments has an empty string for them, which is not JSON",
    },
    "null-arguments": {
      status: "warn",
      defect: "no-arguments-null",
      title: "A call without arguments has null for them, which is not an object",
    },
  },
  alsoStreamed: true,
  async run(target) {
    const call = (sender: Target) => async (which: number) => {
      const exchange = await ask(sender, noParameters, which);
      return observe(exchange, ({ turn }) => turn.calls.length === 0 && "call-lost");
    };
    const arrival = await compare(target, { trial: call(target), control: call(target.inMode(!target.streamed)) });
    if (arrival.fault) {
      const summary = `${arrival.trials.wrong()} replies lacked the call; ${arrival.controls.right()} in the other stream mode had it.`;
      return { outcome: "call-lost", experiment: arrival, summary, remedies: [otherMode(target.streamed)] };
    }

    const calls = arrival.trials.seen.filter(({ wrong }) => !wrong).map(({ exchange }) => exchange);
    const unreplayed = [...calls];
    const replayed = (parameters: JsonObject, ready: Exchange[]) => async (which: number) => {
      const exchange = ready.pop() ?? (await ask(target, parameters, which));
      if (exchange.turn.calls.length === 0) return noCall(exchange);
      return observe(await target.send(replay(exchange)), () => false);
    };
    const experiment = await compare(target, {
      trial: replayed(noParameters, unreplayed),
      control: replayed(oneParameter, []),
    });
    const { trials, controls, fault } = experiment;
    if (fault) {
      const summary = `${trials.wrong()} replays were refused; ${controls.right()} with one parameter were accepted. It said: ${fault.exchange.refusal?.message}`;
      return { outcome: "replay-rejected", experiment, summary, remedies: [remedy("add-parameter", true)] };
    }
    const summary = `${trials.right()} calls without arguments were accepted back`;
    const odd = calls.map(({ turn }) => turn.calls[0]?.argumentsText).find((text) => text === "" || text === "null");
    if (odd === undefined) return { outcome: "works", experiment, summary: `${summary}.` };
    const outcome = odd ? "null-arguments" : "empty-string";
    return { outcome, experiment, summary: `${summary}, but their arguments were "${odd}" and not "{}".` };
  },
});
