import { groupBy } from "../group.ts";
import { targetKey } from "../results/history.ts";
import type { Result } from "../results/run.ts";
import { caseName, readingText, targetName } from "./wording.ts";
import { element, markup, xmlDeclaration } from "./xml.ts";

/** As with the exit code, only what nobody expected turns a test red. A `warn` passes, with its summary as output. */
function kind({ status, expected }: Result): "failure" | "error" | "skipped" | undefined {
  if (status === "pass" || status === "warn") return undefined;
  if (status === "fail" && !expected) return "failure";
  return status === "error" && !expected ? "error" : "skipped";
}

function totals(results: Result[]) {
  const count = (name: string) => results.filter((result) => kind(result) === name).length;
  return { tests: results.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
}

function testCase(result: Result, classname: string) {
  const tag = kind(result);
  const message = `${result.expected ? "expected " : ""}${readingText(result)}. ${result.summary}`;
  const remedies = result.remedies.filter(({ worked }) => worked).map(({ advice }) => `Remedy: ${advice}`);
  const detail = [message, result.cause, ...remedies].filter(Boolean).join("\n");
  return element(
    "testcase",
    { classname, name: caseName(result) },
    tag && element(tag, { message }, tag !== "skipped" && detail),
    result.status === "warn" && element("system-out", {}, detail),
  );
}

/** One suite for each target. */
export function* junit(results: Result[], simulated: boolean): Generator<string> {
  const suffix = simulated ? " (simulated)" : "";
  const [open] = markup(element("testsuites", { name: `canary${suffix}`, ...totals(results) })).split("</");
  yield `${xmlDeclaration}${open}\n`;
  for (const suite of groupBy(results, targetKey).values()) {
    const { provider, model } = suite[0] as Result;
    const name = targetName({ provider, model }) + suffix;
    const cases = suite.flatMap((result) => ["\n  ", testCase(result, name)]);
    yield `${markup(element("testsuite", { name, ...totals(suite) }, cases, "\n"))}\n`;
  }
  yield "</testsuites>\n";
}
