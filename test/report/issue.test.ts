import { marked } from "marked";
import { expect, test } from "vitest";
import { issueFiles } from "../../src/report/issue.ts";
import { reportOfRun } from "../../src/report/model.ts";
import { result, runOf, runSaying } from "../results/runs.ts";

function issueOf(run) {
  const report = reportOfRun(run);
  const [finding] = report.findings;
  return issueFiles(report, finding, finding.cases[0])[0].content();
}

function relayed(request, reply) {
  const found = result("lab", "fail");
  found.evidence.trial.upstream = Array(9).fill({ path: "/v1/messages", request, status: 400, reply });
  return found;
}

test("an issue has one target, expected beside actual, all four messages, and no link to a file", () => {
  const issue = issueOf(
    runOf(1, [relayed("sent on", "got back"), result("rival", "fail")], { simulatedPeer: "upstream" }),
  );
  expect(issue).toMatch(/Simulated upstream.*Expected.*Paris=PAR111.*Actual.*Paris=TOK222/s);
  expect(issue).toMatch(/\{"messages":\[\]\}.*curl https.*sent on.*got back.*\{"content":/s);
  expect(issue).not.toMatch(/rival|\]\(\.\./);
});

test.each(["x", "`"])("an issue fits a tracker, whatever came in millions of %s", (character) => {
  const huge = character.repeat(2e6);
  const found = relayed(huge, huge);
  Object.assign(found.evidence.trial, { request: JSON.stringify(huge.replaceAll("`", "x")), reply: huge });
  const issue = issueOf(runOf(1, [{ ...found, summary: huge }]));
  expect([issue.length < 65_536, issue.includes("Attach `request.json`")]).toEqual([true, true]);
});

test("outside text stays text in an issue, and notifies nobody", () => {
  const run = { ...runSaying("\n```\n<img src=x> [a](http://b.example) @team #12"), note: undefined };
  const outsideCode = marked.parse(issueOf(run)).replace(/<code.*?<\/code>/gs, "");
  expect(outsideCode).not.toMatch(/<img|<a |@team|#12/);
});
