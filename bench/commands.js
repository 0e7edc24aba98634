import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canary, configFolder, folder, measure, medians, print, probe, root, times, withSimulator } from "./measure.js";

async function time(name, args, cwd) {
  const [{ wall, megabytes }] = await medians(3, () => measure(args, cwd));
  print(name, `${(wall / 1000).toFixed(2)} s, ${Math.round(megabytes)} MB`);
}

export async function demo() {
  await time("probe --demo", [canary, "probe", "--demo"]);
  await time("list", [canary, "list"]);
  const many = Object.fromEntries(times(1250, (at) => [`lab-${at}`, { baseUrl: "http://127.0.0.1:9", models: "m" }]));
  await time("probe --dry-run, 1,250 targets", [canary, "probe", "--dry-run"], configFolder(many));
}

/** One case in twenty flips every month. Confirmations add nothing to history, so the days between need no runs. */
function ageTwoYears(file) {
  const history = JSON.parse(readFileSync(file, "utf8"));
  for (const known of history.cases.filter(({ verdicts }, at) => verdicts.length > 0 && at % 20 === 0)) {
    const [now] = known.verdicts;
    const past = times(24, (month) => {
      const at = new Date(Date.parse(now.firstSeen) - (24 - month) * 30 * 86_400_000).toISOString();
      return { ...now, ...(month % 2 && { status: "fail", outcome: "swapped" }), firstSeen: at, lastConfirmed: at };
    });
    known.verdicts = [...past, now];
  }
  writeFileSync(file, JSON.stringify(history));
}

export const report = () =>
  withSimulator([], (healthy) =>
    withSimulator(["--fault", "pair-by-position"], async (faulty) => {
      for (const count of [2, 200]) {
        const providers = times(count, (at) => [
          `lab-${at}`,
          { baseUrl: at % 4 ? healthy : faulty, models: "open-model" },
        ]);
        const { cwd } = await probe(Object.fromEntries(providers));
        ageTwoYears(join(cwd, "reports/history.json"));
        await time(`report, ${count} targets, two years`, [canary, "report"], cwd);
      }
    }),
  );

export async function lint() {
  const step = (at) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: `call_${at}`, type: "function", function: { name: "read", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: `call_${at}`, content: "a line of a file\n".repeat(100) },
  ];
  for (const steps of [1, 10_000]) {
    const body = JSON.stringify({
      model: "m",
      messages: [{ role: "user", content: "Go." }, ...times(steps, step).flat()],
    });
    await time(
      `lint, ${Math.round(body.length / 1000)} kB`,
      [canary, "lint", "request.json"],
      folder({ "request.json": body }),
    );
  }

  const url = "https://llm.example.com/v1/chat/completions";
  const text = JSON.stringify({ model: "m", messages: times(50, step).flat() });
  const pastes = {
    "HAR file": JSON.stringify({ log: { entries: times(480, () => ({ request: { url, postData: { text } } })) } }),
    "Python log": `DEBUG POST ${url} ${text.replaceAll('"', "'")}\n`.repeat(500),
  };
  for (const [name, paste] of Object.entries(pastes))
    await time(`lint, ${name} of ${Math.round(paste.length / 1e6)} MB`, [canary, "lint", "paste"], folder({ paste }));
}

export async function template() {
  const small = readFileSync(join(root, "test/model/server/hermes.jinja"), "utf8");
  for (const source of [
    small,
    small + "{% if messages | length > 99 %}{{ messages[0].content }}{% endif %}".repeat(10_000),
  ]) {
    await time(
      `template, ${Math.round(source.length / 1000)} kB`,
      [canary, "template", "chat.jinja"],
      folder({ "chat.jinja": source }),
    );
  }
}

export const simulate = () =>
  withSimulator([], async (baseUrl) => {
    await time("simulate, 10,000 requests from a bare client", [
      join(import.meta.dirname, "floor.js"),
      baseUrl,
      "10000",
    ]);
    for (const count of [1, 50]) {
      const options = JSON.stringify({
        providers: { lab: { baseUrl, models: times(count, (at) => `open-model-${at}`) } },
      });
      const script = `import { runProbes } from ${JSON.stringify(join(root, "dist/index.js"))}; await runProbes(${options});`;
      await time(`runProbes, whole suite, ${count} targets`, ["run.mjs"], folder({ "run.mjs": script }));
    }
  });
