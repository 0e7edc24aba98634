import {
  compare,
  defineProbe,
  NoVerdict,
  type Observation,
  type Opening,
  observe,
  remedy,
  requireSupport,
  sendOpening,
  threeCalls,
} from "../../src/kit.ts";

const streams = [0, 1, 2, 3];

export default defineProbe({
  id: "concurrent-streams",
  group: "tools",
  severity: "critical",
  requirement: "Streams that overlap in time do not disturb one another.",
  method:
    "Four streams of three calls run at once, each for cities of its own. The control runs four one after another, with nothing else under way.",
  impact: "Under load, one user's tool calls are broken or carry another user's arguments.",
  outcomes: {
    independent: { status: "pass", title: "Overlapping streams stay apart" },
    disturbed: { status: "fail", defect: "concurrent-streams", title: "Overlapping streams disturb one another" },
  },
  streamed: true,
  async run(target) {
    if (target.concurrency < 2)
      throw new NoVerdict("not-configured", "Allow a concurrency of 2 or more to run this probe.");
    let set = 0;
    const experiment = await compare(target, {
      trial: () =>
        target.together(streams.length, async (together) => {
          const openings = await Promise.all(streams.map(() => sendOpening(together, threeCalls, set++)));
          const seen = worstOf(openings);
          if (overlap(openings)) return seen;
          const summary = "The provider's limits let no two streams overlap.";
          return { exchange: seen.exchange, noEvidence: new NoVerdict("thin-evidence", summary) };
        }),
      control: () =>
        target.alone(async (alone) => {
          const openings: Opening[] = [];
          for (const _ of streams) openings.push(await sendOpening(alone, threeCalls, set++));
          return worstOf(openings);
        }),
    });
    const { trials, controls, fault } = experiment;
    const batches = "batches of four overlapping streams";
    if (!fault)
      return { outcome: "independent", experiment, summary: `${trials.right()} ${batches} had only their own calls.` };
    const summary = `${trials.wrong()} ${batches} had a broken or foreign call; ${controls.right()} were right one after another.`;
    return { outcome: "disturbed", experiment, summary, remedies: [remedy("one-at-a-time", true)] };
  },
});

function overlap(openings: Opening[]): boolean {
  const times = openings.map(({ http }) => http).sort((one, other) => one.sentAt - other.sentAt);
  return times.some(({ endedAt }, at) => endedAt > (times[at + 1]?.sentAt ?? Infinity));
}

function worstOf(openings: Opening[]): Observation {
  openings.forEach(requireSupport);
  const seen = openings.map((opening) =>
    observe(opening, () => (opening.called.length === 0 || opening.called.includes("")) && "broken"),
  );
  return seen.find(({ wrong }) => wrong) ?? seen.find(({ noEvidence }) => noEvidence) ?? (seen[0] as Observation);
}
