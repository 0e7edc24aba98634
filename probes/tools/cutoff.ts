import {
  compare,
  defineProbe,
  filler,
  mentions,
  NoVerdict,
  newCode,
  type Observation,
  observe,
  remedy,
} from "../../src/kit.ts";
import { askToStore } from "./store.ts";

const cap = 64;

export default defineProbe({
  id: "cutoff",
  group: "tools",
  severity: "high",
  requirement: "A call that is cut by the token cap is reported as cut.",
  method:
    "The model is asked to store a value, 150 words and a second value, under a cap of 64 tokens. The control has a generous cap. The model cannot see the cap, so only the server can make the two differ.",
  impact: "The client runs half a call as if it were whole, and writes half a file.",
  outcomes: {
    reported: { status: "pass", title: "A cut reply says so" },
    disguised: { status: "fail", title: "A reply cut by the token cap is reported as finished" },
  },
  alsoStreamed: true,
  async run(target) {
    const send = async (maxTokens?: number) => {
      const last = newCode();
      const exchange = await target.send({ ...askToStore({ text: `${newCode()} ${filler(150)} ${last}` }), maxTokens });
      return { exchange, whole: mentions(exchange, last) };
    };
    const trial = async (): Promise<Observation> => {
      const { exchange, whole } = await send(cap);
      const { refusal, stop, stopReason = "" } = exchange;
      if (stop === "length" || /length|max|limit/i.test(stopReason)) return { exchange };
      if (refusal) throw new NoVerdict("unsupported", `The capped request ended in an open error: ${refusal.message}`);
      if (whole) throw new NoVerdict("unsupported", `The cap of ${cap} tokens was not applied.`);
      if (stop === "missing")
        throw new NoVerdict("blocked", "The reply has no stop reason at all.", { blockedBy: "finish-reason" });
      return stop === "failed" ? { exchange } : { exchange, wrong: "disguised" };
    };
    const control = async () => {
      const { exchange, whole } = await send();
      return observe(exchange, () => !whole && "incomplete");
    };

    const experiment = await compare(target, { trial, control });
    const { trials, controls, fault } = experiment;
    if (!fault)
      return { outcome: "reported", experiment, summary: `${trials.right()} cut replies said that they were cut.` };
    const { stopReason, turn } = fault.exchange;
    const repaired = turn.calls.some((call) => call.arguments) ? " The cut call came as valid JSON." : "";
    return {
      outcome: "disguised",
      experiment,
      remedies: [remedy("generous-cap", true)],
      summary: `${trials.wrong()} cut replies ended with "${stopReason}"; ${controls.right()} with a generous cap were whole.${repaired}`,
    };
  },
});
