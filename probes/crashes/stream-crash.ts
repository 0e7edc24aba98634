import {
  attemptOpening,
  breakageIn,
  defineProbe,
  type Exchange,
  NoVerdict,
  observed,
  remedy,
  requireSupport,
  twoCalls,
} from "../../src/kit.ts";
import { breaksSteadily, byTrouble, isWhole } from "./steady.ts";

export default defineProbe({
  id: "stream-crash",
  group: "tools",
  severity: "critical",
  requirement: "A request that works unstreamed works streamed too, or is openly refused.",
  method:
    "The streams that the other probes received are searched for server errors and for cut, empty or unreadable replies. A request that got one is sent seven times more, and as often unstreamed. Every stream must break, and no unstreamed reply.",
  impact: "Most agents stream, so they cannot use the endpoint, and they report it as an outage.",
  outcomes: {
    served: { status: "pass", title: "No request breaks only when it is streamed" },
    "server-error": { status: "fail", defect: "stream-crash", title: "Streamed requests get a server error" },
    broken: { status: "fail", defect: "stream-broken", title: "Streams are cut, empty or unreadable" },
  },
  passive: true,
  streamed: true,
  async run(target) {
    const plain = target.inMode(false);
    const first = await attemptOpening(target, twoCalls, 0);
    if (!first.refusal?.crash) requireSupport(first);
    const received = target.received();

    for (const [suspect] of byTrouble(received.filter(breakageIn))) {
      if (!suspect) continue;
      const { conversation } = suspect;
      const twin = await plain.send(conversation);
      // A stream without an end may still hold the whole turn, which is for finish-reason to report.
      const isBroken = (stream: Exchange) =>
        breakageIn(stream) === "unended" ? holdsLess(stream, twin) : !!breakageIn(stream);
      if (!isWhole(twin) || !isBroken(suspect)) continue;
      const experiment = await breaksSteadily(
        [{ trial: { target, conversation }, twin: { target: plain, conversation } }],
        isBroken,
      );
      if (!experiment) continue;
      const share = `${received.filter(breakageIn).length} of the ${received.length} streams before them were broken`;
      return {
        outcome: suspect.http.status >= 500 ? "server-error" : "broken",
        experiment,
        remedies: [remedy("no-stream", true)],
        summary: `Streamed, ${experiment.summary}; unstreamed, ${experiment.controls.right()} were whole. ${share}.`,
        cause: "The server: a model cannot tell whether its reply is streamed.",
      };
    }

    const experiment = observed(received.filter(isWhole).map((exchange) => ({ exchange })));
    if (!experiment.trials.seen.length) throw new NoVerdict("thin-evidence", "No stream came to a proper end.");
    return { outcome: "served", experiment, summary: `${experiment.trials.right()} streams were whole.` };
  },
});

function holdsLess({ turn }: Exchange, whole: Exchange): boolean {
  const filledCalls = (calls: typeof turn.calls) =>
    calls.filter((call) => Object.keys(call.arguments ?? {}).length).length;
  if (whole.turn.calls.length > 0) return filledCalls(turn.calls) < filledCalls(whole.turn.calls);
  return turn.text.length < whole.turn.text.length * 0.75;
}
