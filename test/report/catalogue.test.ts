import { expect, test } from "vitest";
import { builtInProbes } from "../../probes/index.ts";
import { catalogue, defects } from "../../src/defects/index.ts";
import { defineProbe } from "../../src/index.ts";
import { probe, simulate } from "../support/probing.ts";

test("every defect has a title of its own, a remedy and a source", () => {
  expect(new Set(catalogue.map(({ title }) => title)).size).toBe(catalogue.length);
  for (const { id, remedy, references } of catalogue) {
    expect(remedy, id).toMatch(/\.$/);
    expect(
      references.map(({ url }) => new URL(url).protocol),
      id,
    ).toContain("https:");
  }
});

test.each(builtInProbes)("$id names a catalogued defect for each fail and warn", ({ outcomes }) => {
  const problems = Object.entries(outcomes).filter(([, { status }]) => status === "fail" || status === "warn");
  expect(problems.filter(([, { defect }]) => !(defect in defects))).toEqual([]);
});

test.each([
  ["own", undefined, { id: "own", title: "It is bad", impact: "It hurts.", severity: "medium" }],
  ["strict-forced", undefined, { id: "strict-forced", title: "It is bad" }],
  ["own", "tool-order", { id: "tool-order", ...defects["tool-order"] }],
])("the custom probe %s, naming the defect %s", async (id, defect, expected) => {
  const own = defineProbe({
    ...{ id, severity: "medium", requirement: "It is good.", method: "None.", impact: "It hurts." },
    outcomes: { bad: { status: "fail", title: "It is bad", defect } },
    run: async () => ({ outcome: "bad", summary: "Bad." }),
  });
  const run = await probe({ baseUrl: await simulate() }, { probes: [own], probe: [id] });
  expect(run.defects).toMatchObject([expected]);
});
