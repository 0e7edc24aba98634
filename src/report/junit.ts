import { wasMeasured } from "../results/exit-code.ts";
import { targetKey } from "../results/history.ts";
import { isProblem, type Result } from "../schema/run.ts";
import { groupsOf } from "./cases.ts";
import { defectIn, defectText } from "./findings.ts";
import type { Report } from "./model.ts";
import { caseName, hostName, labelled, readingText } from "./wording.ts";
import { isDependable } from "./workarounds.ts";
import { element, markup, xmlDeclaration } from "./xml.ts";

/** As with the exit code, only what nobody expected turns a test red. A `warn` passes, with its summary as output. */
function kind(result: Result): "failure" | "error" | "skipped" | undefined {
  const { status, expected, unmet, againstBaseline } = result;
  if (unmet) return wasMeasured(result) ? "failure" : "error";
  if (againstBaseline) return againstBaseline === "regression" ? "failure" : "skipped";
  if (status === "pass" || status === "warn") return undefined;
  if (status === "fail" && !expected) return "failure";
  return status === "error" && !expected ? "error" : "skipped";
}

function totals(results: Result[]) {
  const count = (name: string) => results.filter((result) => kind(result) === name).length;
  return { tests: results.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
}

/** Every case stays a test of its own, and those that show one defect say so under one `type`. */
function testCase(result: Result, classname: string, report: Report) {
  const tag = kind(result);
  const defect = isProblem(result) ? defectText(defectIn(result), report) : undefined;
  const excuse = result.expected ? "expected " : result.againstBaseline === "known" ? "known " : "";
  const message = `${excuse}${readingText(result)}. ${result.summary}`;
  const detail = [
    defect &&
      `Defect ${defect.id}: ${report.probes.get(result.probe)?.outcomes[result.outcome]?.title ?? defect.title}`,
    message,
    result.cause,
    ...result.remedies.filter(isDependable).map(({ advice }) => `Workaround: ${advice}`),
    defect?.remedy && `Remedy: ${defect.remedy}`,
  ]
    .filter(Boolean)
    .join("\n");
  const attributes =
    tag === "failure" && defect ? { message, type: defect.id } : ({ message } as Record<string, string>);
  return element(
    "testcase",
    { classname, name: caseName(result) },
    tag && element(tag, attributes, tag !== "skipped" && detail),
    result.status === "warn" && element("system-out", {}, detail),
  );
}

function defectsIn(results: Result[]) {
  const ids = [...new Set(results.filter(isProblem).map(defectIn))];
  return ids.length > 0 && element("properties", {}, element("property", { name: "defects", value: ids.join(",") }));
}

/** One suite for each target. */
export function* junit(results: Result[], report: Report): Generator<string> {
  const [open] = markup(element("testsuites", { name: labelled("canary", report), ...totals(results) })).split("</");
  yield `${xmlDeclaration}${open}\n`;
  for (const suite of groupsOf(results, targetKey)) {
    // CI tools follow a test by its class name, so an interruption must not change that.
    const name = labelled(`${hostName(suite[0])} · ${suite[0].model}`, { ...report, interrupted: false });
    const cases = suite.flatMap((result) => ["\n  ", testCase(result, name, report)]);
    yield `${markup(element("testsuite", { name, ...totals(suite) }, defectsIn(suite), cases, "\n"))}\n`;
  }
  yield "</testsuites>\n";
}
