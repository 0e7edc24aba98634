// What a run costs in requests and tokens. These figures do not depend on the machine.
import { canary, configFolder, measure, probe, readReport, signingModel } from "./measure.js";
import { forward, reply, withServer, withSimulator } from "./servers.js";
import { printTarget } from "./table.js";

const lab = (baseUrl) => ({ lab: { baseUrl, models: signingModel } });
const decided = (results) =>
  results
    .filter(({ status }) => ["pass", "warn", "fail"].includes(status))
    .map(({ probe, variant }) => (variant ? `${probe}:${variant}` : probe));

export const cost = () =>
  withSimulator([], async (healthy) => {
    const { requests, inputTokens } = await probe(lab(healthy));
    printTarget("Requests for one healthy signing target", { value: requests, atMost: 82 });
    printTarget("Its input tokens", { value: inputTokens, atMost: 17_300 });

    const swapping = await withSimulator(["--fault", "pair-by-position"], (baseUrl) => probe(lab(baseUrl)));
    printTarget("Extra requests when it swaps results", { value: swapping.requests - requests, atMost: 15 });

    const capped = decided((await probe(lab(healthy), "--max-requests", "20")).results);
    const undecided = ["tool-order", "signature-replay", "signature-missing"].filter((id) => !capped.includes(id));
    printTarget("Of `tool-order`, `signature-replay` and `signature-missing`, undecided under `--max-requests 20`", {
      value: undecided.length,
      atMost: 0,
    });
  });

export const quota = () =>
  withSimulator([], async (upstream) => {
    const unmeasured = new Set(decided((await probe(lab(upstream))).results));
    let left;
    const serve = (request, response) =>
      left-- > 0
        ? forward(request, response, upstream)
        : reply(response, 429, { error: "Limit of requests per day reached" });
    await withServer(serve, async (baseUrl) => {
      const cwd = configFolder(lab(baseUrl));
      let days = 0;
      for (; unmeasured.size > 0 && days < 10; days++) {
        left = 50;
        await measure([canary, "probe"], cwd);
        for (const name of decided(readReport(cwd, "latest.json").results)) unmeasured.delete(name);
      }
      const detail = unmeasured.size > 0 && `${unmeasured.size} cases still unmeasured`;
      printTarget("Days to measure every case, at 50 requests a day", { value: days, atMost: 4, detail });
    });
  });
