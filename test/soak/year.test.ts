// A year of daily runs with the real probes. docs/method.md has the figures that this prints.
import { expect, test } from "vitest";
import { Random } from "../../src/simulator/random.ts";
import { dailyRuns } from "../results/endpoint.ts";

/** `weak-model` errs on half of the requests that it affects, so this is a slip on 5%. */
const slips = "weak-model:0.1";
/** The last two strike in the middle of a run. */
const outages = ["bad-key", "no-model", "no-quota:0.02", "cut-stream:0.3"];
const signing = { models: "gemini-3.8-flash" };
const timeout = 20 * 60_000;

/** `faultsOn` gives a day's faults, beside the model's slips and an outage on one day in twenty. */
async function year(options, faultsOn, calmDays = []) {
  const day = dailyRuns(options);
  const random = new Random(2027);
  const days = [];
  for (let number = 1; number <= 365; number++) {
    const outage = random.chance(0.05) && !calmDays.includes(number) ? [random.pick(outages)] : [];
    const { news, results, usage } = await day(slips, ...outage, ...faultsOn(number));
    const fails = results.filter(({ status }) => status === "fail").map(({ defect }) => defect);
    days.push({ number, news, fails, requests: usage.requests });
  }
  // What the first run finds is no change.
  const news = days.slice(1).flatMap(({ number, news }) => news.map((change) => `${number}: ${change}`));
  const requests = Math.round(days.reduce((sum, each) => sum + each.requests, 0) / days.length);
  return { days, news, requests };
}

test("the whole suite, with an unmended 30% swap and steady faults that come and go", { timeout }, async () => {
  const steady = [
    { fault: "drop-sibling-text", defect: "sibling-text", from: 50, until: 80 },
    { fault: "strip-signatures", defect: "signature-stripped", from: 120, until: 130 },
    { fault: "wrong-finish-reason", defect: "finish-reason", from: 200, until: 201 },
    { fault: "lose-streamed-arguments", defect: "stream-arguments-lost", from: 300, until: 320 },
  ];
  const faultsOn = (day) => steady.filter(({ from, until }) => day >= from && day < until).map(({ fault }) => fault);
  const calmDays = steady.flatMap(({ from, until }) => [from, until]);
  const { news, requests } = await year(
    { entry: signing },
    (day) => ["pair-by-position:0.3", ...faultsOn(day)],
    calmDays,
  );

  const real = steady.flatMap(({ defect, from, until }) => [
    `${from}: regressed ${defect}`,
    `${until}: fixed ${defect}`,
  ]);
  const falseNews = news.filter((change) => !real.includes(change));
  console.log({ falseNews, requests });
  expect(news).toEqual(expect.arrayContaining(real));
  expect(falseNews.length).toBeLessThanOrEqual(12);
  expect(falseNews.filter((change) => change.includes("fixed")).length).toBeLessThanOrEqual(1);
});

test("a conforming endpoint gets a fail in at most 1 whole run in 50", { timeout }, async () => {
  const { days, news, requests } = await year({ entry: signing, seed: 1 }, () => []);
  const accused = days.filter(({ fails }) => fails.length > 0).map(({ number, fails }) => `${number}: ${fails}`);
  console.log({ accused, news, requests });
  expect(accused.length).toBeLessThanOrEqual(365 / 50);
  expect(news.length).toBeLessThanOrEqual(12);
});

const kinds = [
  { fault: "pair-by-position", probe: "tool-order" },
  { fault: "drop-sibling-text", probe: "sibling-text:basic" },
  { fault: "wrong-finish-reason", probe: "finish-reason" },
  { fault: "lose-streamed-arguments", probe: "stream-assembly:basic" },
  { fault: "reject-own-signatures", probe: "signature-replay:basic" },
  { fault: "long-call-ids", probe: "call-ids:basic" },
];

test.each(kinds.flatMap((kind) => [true, false].map((knowsHistory) => ({ ...kind, knowsHistory }))))(
  "an unmended $fault on 3 requests in 10 (runs know history: $knowsHistory)",
  { timeout },
  async ({ fault, probe, knowsHistory }) => {
    const { news, requests } = await year({ entry: signing, probe: [probe], knowsHistory, seed: 2 }, () => [
      `${fault}:0.3`,
    ]);
    console.log({ fault, knowsHistory, news, requests });
    expect(news.length).toBeLessThanOrEqual(12);
    expect(news.filter((change) => change.includes("fixed")).length).toBeLessThanOrEqual(1);
  },
);
